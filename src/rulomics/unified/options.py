"""The options of the unified framework."""

from dataclasses import dataclass

from rulomics.stats.demands import check_options


@dataclass(frozen=True)
class Options:
    p_values: str = "calibrated"  #: or "published": the paper's R-test and fusion, which are heuristic
    fdr: float = 0.05  #: calibrated: genes up to this q-value are selected
    permutations: int = 200  #: calibrated: the draws of each null distribution
    levels: int = 6  #: how often the gene clusters are halved
    stop_at_rise: bool = False  #: stop halving at the first rise of the Davies-Bouldin index
    free_theta1: bool = False  #: fit θ1 too, as the paper does; it can rank genes by low variance alone

    def __post_init__(self) -> None:
        check_options(
            self,
            p_values=(self.p_values in ("calibrated", "published"), "'calibrated' or 'published'"),
            fdr=(0 < self.fdr < 1, "between 0 and 1"),
            permutations=(self.permutations >= 20, "at least 20"),
            levels=(1 <= self.levels <= 10, "from 1 to 10"),
        )
