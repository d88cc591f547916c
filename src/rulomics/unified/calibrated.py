"""The fused statistic, with p-values from shuffling the labels through all of it."""

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints
from rulomics.progress import progress
from rulomics.stats.permutations import shuffled_orders
from rulomics.stats.pooled_null import count_beyond
from rulomics.unified.adaptive import Adaptive, candidate_thetas, consistencies, most_consistent
from rulomics.unified.distances import Distances, chunks, class_distances
from rulomics.unified.options import Options
from rulomics.unified.profiles import Profiles
from rulomics.unified.ranking import Ranking
from rulomics.unified.two_way import GeneTree

# The Hausdorff and two-way scores are much noisier than the difference of means. At equal weights, the
# fusion ranks genes worse than the t-test does whenever genes differ much in variance.
_MEAN, _HAUSDORFF, _TWO_WAY = 0.75, 0.125, 0.125
_GENES_FOR_THETA = 5000
_NULL_SIZE = 2_000_000  # past this many genes × shuffles, each gene takes only some of the shuffles
_LEAST_SHUFFLES = 20


def calibrated_ranking(profiles: Profiles, options: Options, rng: np.random.Generator) -> Ranking:
    """A gene's p-value is the larger of its tail shares in two null distributions, pooled over genes.

    In the first, all labels are shuffled; it is exact if no gene differs, however genes are correlated.
    In the second, one gene is shuffled and sent down the tree while the others stay as they are. It
    covers what the first misses: real differences lend their clusters' high scores to bystanders.
    """
    values, labels = profiles.values, profiles.labels
    adaptive = _fit_adaptive(profiles, options, rng)
    tree = GeneTree(values, labels.max() + 1, options.levels, options.stop_at_rise)
    orders = shuffled_orders(profiles.blocks, options.permutations, rng)
    scores, two_way = _under_shuffles(profiles, adaptive, tree, orders)

    surprises = [-np.log(count_beyond(row, iter([row])) / len(row), dtype=np.float32) for row in scores]
    statistics = 2 * (_MEAN * surprises[0] + _HAUSDORFF * surprises[1] + _TWO_WAY * two_way)
    fused, nulls = statistics[0, : len(values)], statistics[:, len(values) :]
    beyond = np.maximum(*(count_beyond(fused, iter([null])) for null in nulls))
    parts = {
        "score_mean": scores[0, : len(values)],
        "score_hausdorff": scores[1, : len(values)],
        "score_two_way": tree.scores(labels),
    }
    return Ranking((1 + beyond) / (1 + nulls.shape[1]), fused, parts, adaptive, tree)


def _fit_adaptive(profiles: Profiles, options: Options, rng: np.random.Generator) -> Adaptive:
    """θ by the consistency gained over shuffled values. Consistency alone favours the bare distance,
    since the most variable genes lead that list in every resample, whatever the labels."""
    values, labels = profiles.values[:: -(-len(profiles.values) // _GENES_FOR_THETA)], profiles.labels
    thetas = candidate_thetas(class_distances(values, labels)[2], rng, options.free_theta1)
    by_chance = consistencies(rng.permuted(values, axis=1), labels, thetas, rng)
    return most_consistent(thetas, consistencies(values, labels, thetas, rng) - by_chance)


def _under_shuffles(
    profiles: Profiles, adaptive: Adaptive, tree: GeneTree, orders: Ints
) -> tuple[Floats, Floats]:
    """The two adaptive scores, and the two-way surprise under each null: first of the genes as they are,
    then of shuffled ones."""
    values, labels, router = profiles.values, profiles.labels, tree.router()
    true_surprises = _leaf_surprises(tree, labels)
    scores = [adaptive.scores(class_distances(values, _canonical(labels)))]
    two_way = [np.tile(true_surprises[tree.leaves], (2, 1))]
    shuffles = [(order, _canonical(labels[order]), _leaf_surprises(tree, labels[order])) for order in orders]
    stride = max(min(len(values) * len(orders) // _NULL_SIZE, len(orders) // _LEAST_SHUFFLES), 1)
    for turn, chunk in enumerate(progress(list(chunks(values)), "Shuffling labels")):
        distances = Distances(values[chunk])
        for order, shuffled, surprises in shuffles[turn % stride :: stride]:
            scores.append(adaptive.scores(distances.between(shuffled)))
            landed = router.leaves_of(values[chunk], order)
            two_way.append(np.array([surprises[tree.leaves[chunk]], true_surprises[landed]]))
    return np.hstack(scores), np.hstack(two_way)


def _leaf_surprises(tree: GeneTree, labels: Ints) -> Floats:
    """For each leaf, −log of the share of genes with a better two-way score; ties count half."""
    tiers = np.unique(-tree.cluster_scores(labels).sum(axis=1), return_inverse=True)[1]
    sizes = np.bincount(tiers, tree.leaf_sizes)
    return -np.log((sizes.cumsum() - sizes / 2) / sizes.sum())[tiers].astype(np.float32)


def _canonical(labels: Ints) -> Ints:
    """Classes numbered as they appear, so that a shuffle that only renames them ties exactly."""
    return pd.factorize(labels)[0]
