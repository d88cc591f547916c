"""False discoveries and ranking of the unified framework beside the t-test and limma, on simulated arrays."""

import argparse
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from rulomics.arrays import Floats
from rulomics.reading.read import read_dataset
from rulomics.reading.simulate import Simulation, simulate_noise
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.unified.framework import unified_genes
from rulomics.unified.rivals import area_under_curve, classical_p

FDR = 0.05


@cache
def golub_all() -> Floats:
    data = read_dataset("golub")
    values = data.values[data.classes == "ALL"]
    # A shift would take a gene at the floor to where no array can measure it.
    return values[:, (values > values.min(axis=1, keepdims=True)).all(axis=0)]


def real_noise(rng: np.random.Generator, differential: int, size: int = 10) -> Simulation:
    """Two random classes of Golub's ALL samples, with random genes moved by 1.5 standard deviations."""
    values = rng.permutation(rng.permutation(golub_all())[: 2 * size], axis=1)
    shifts = rng.choice([-1.5, 1.5], differential) * values[:, :differential].std(axis=0)
    values[size:, :differential] += shifts
    return Simulation(values, np.repeat([0, 1], size), np.arange(values.shape[1]) < differential)


def awkward_noise(
    rng: np.random.Generator, sizes: tuple[int, int], shift: float, spread: float = 1, shared: float = 0
) -> Simulation:
    """Heavy tails, `spread` times as wide in the first class, where 100 of 1,500 genes are moved.

    Three latent factors make up the `shared` part of every gene's variance.
    """
    labels, differential = np.repeat([0, 1], sizes), np.arange(1500) < 100
    loadings = rng.normal(size=(3, 1500))
    factors = rng.normal(size=(len(labels), 3)) @ (loadings / np.linalg.norm(loadings, axis=0))
    values = np.sqrt(shared) * factors + np.sqrt((1 - shared) * 3 / 5) * rng.standard_t(5, factors.shape)
    values[labels == 0] *= spread
    values *= np.sqrt(4 / rng.chisquare(4, 1500))
    values[labels == 0] += differential * rng.normal(shift, shift / 4, 1500) * rng.choice([-1, 1], 1500)
    return Simulation(values, labels, differential)


SCENARIOS: dict[str, Callable[[np.random.Generator], Simulation]] = {
    "lognormal": partial(simulate_noise, "lognormal"),
    "Laplace": partial(simulate_noise, "laplace"),
    "correlated": partial(simulate_noise, "lognormal", correlation=0.5),
    "real noise": partial(real_noise, differential=150),
    "latent factors": partial(awkward_noise, sizes=(10, 10), shift=2, shared=0.6),
    "unequal spread": partial(awkward_noise, sizes=(8, 32), shift=3, spread=2),
    "3 against 3": partial(awkward_noise, sizes=(3, 3), shift=5),
    "lognormal, no DEGs": partial(simulate_noise, "lognormal", differential=0),
    "correlated, no DEGs": partial(simulate_noise, "lognormal", differential=0, correlation=0.5),
    "real noise, no DEGs": partial(real_noise, differential=0),
    "real noise, 3 against 3, no DEGs": partial(real_noise, differential=0, size=3),
}


def outcomes(simulation: Simulation, seed: int) -> Iterator[dict[str, object]]:
    values, labels, differential = simulation
    classical = classical_p(values, labels, seed)
    found = {test: (classical[test], benjamini_hochberg(classical[test]) <= FDR) for test in ("t", "limma")}
    genes = unified_genes(values, labels, random_state=seed, fdr=FDR)
    found["unified"] = genes["p_value"].fillna(1).to_numpy(), genes["selected"].to_numpy()
    areas = {
        method: area_under_curve(-p, differential) for method, (p, _) in found.items() if differential.any()
    }
    for method, (p, selected) in found.items():
        false = (selected & ~differential).sum()
        yield {
            "method": method,
            "auc": areas.get(method, np.nan),
            "auc_over_t": areas[method] - areas["t"] if areas else np.nan,
            "true": selected.sum() - false,
            "false": false,
            "false_share": false / max(selected.sum(), 1),
            "null_below_0.01": (p[~differential] <= 0.01).mean(),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    runs = pd.DataFrame(
        {"scenario": name, **outcome}
        for name, scenario in SCENARIOS.items()
        for seed in range(options.sets)
        for outcome in outcomes(scenario(rng), seed)
    ).groupby(["scenario", "method"], sort=False)
    errors = runs[["auc_over_t", "false_share"]].sem().add_suffix("_se")
    print(runs.mean().join(errors).reset_index().to_markdown(index=False, floatfmt=".4f"))
