"""The fused statistic, with p-values from null distributions of the whole procedure."""

import numpy as np
import pandas as pd

from rulomics.arrays import Floats, Ints
from rulomics.progress import progress
from rulomics.stats.blocks import centred
from rulomics.stats.fdr import benjamini_hochberg
from rulomics.stats.permutations import shuffled_orders
from rulomics.stats.pooled_null import count_beyond
from rulomics.unified.adaptive import Adaptive, candidate_thetas, consistencies, most_consistent
from rulomics.unified.distances import chunks, class_distances
from rulomics.unified.profiles import Options, Profiles, Ranking
from rulomics.unified.two_way import GeneTree

# The Hausdorff and two-way scores are much noisier than the difference of means. At equal weights, the
# fusion ranks genes worse than the t-test does whenever genes differ much in variance.
_MEAN, _HAUSDORFF, _TWO_WAY = 0.75, 0.125, 0.125
_GENES_FOR_THETA = 5000
_NULL_CELLS = 100_000_000  # past this many values × draws, each gene takes only some of the draws
_FEW_DRAWS = 2  # the least draws per gene
_FINE_DRAWS = 20  # the draws per gene that a lone differential gene needs to reach a q-value of 0.05
_MANY_SELECTED = 100  # with this many genes selected, the few draws are enough


def calibrated_ranking(profiles: Profiles, options: Options, rng: np.random.Generator) -> Ranking:
    """A gene's p-value is the larger of its tail shares in two null distributions, pooled over genes.

    In the first, all labels are shuffled; it holds if the classes are alike, however values are distributed.
    In the second, the signs of a gene's residuals are flipped, and it is sent down the tree while the others
    stay as they are. That covers what shuffling misses: classes may differ in spread but not in mean, and
    real differences lend their clusters' high scores to bystanders.
    """
    values, labels = profiles.values, profiles.labels
    adaptive = _fit_adaptive(profiles, options, rng)
    tree = GeneTree(values, labels.max() + 1, options.levels, options.stop_at_rise)
    observed = _evidence(values, labels, adaptive, _two_way_evidence(tree, labels)[tree.leaves])
    splits = other_splits(profiles, options.permutations, rng)
    signs = random_signs(profiles.blocks, options.permutations, rng)
    affordable = max(_NULL_CELLS // values.size, _FEW_DRAWS)
    for draws in sorted({affordable, max(affordable, _FINE_DRAWS)}):
        fused, p = _calibrate(observed, *_null_evidence(profiles, adaptive, tree, splits, signs, draws))
        if (benjamini_hochberg(p) <= options.fdr).sum() >= _MANY_SELECTED:
            break
    parts = {"score_mean": observed[0], "score_hausdorff": observed[1], "score_two_way": tree.scores(labels)}
    return Ranking(p, fused, parts, tree)


def other_splits(profiles: Profiles, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` shuffles of the labels, each a different split of the cells and none the true one.

    With few samples, the true split would put every real difference into the null distribution, and
    repeats would make that distribution look finer than it is.
    """
    shuffled = profiles.labels[shuffled_orders(profiles.blocks, count, rng)]
    splits = [pd.factorize(labels)[0] for labels in (profiles.labels, *shuffled)]
    return shuffled[np.sort(np.unique(splits, axis=0, return_index=True)[1])[1:] - 1]


def random_signs(blocks: Ints, count: int, rng: np.random.Generator) -> Floats:
    """`count` × cells of ±1. The cells of one patient share theirs."""
    patients = np.unique(np.where(blocks > 0, -blocks, np.arange(len(blocks))), return_inverse=True)[1]
    return rng.choice(np.array([-1, 1], np.float32), (count, len(blocks)))[:, patients]


def residuals(values: Floats, labels: Ints) -> Floats:
    """Genes × cells less their class means, times √(n / (n − 1)) so that their variance is unbiased."""
    found = np.empty_like(values)
    for label in range(labels.max() + 1):
        part = values[:, labels == label].T
        counts, means, _ = centred(part)
        found[:, labels == label] = ((part - means) * np.sqrt(counts / np.maximum(counts - 1, 1))).T
    return found


def flipped(residuals: Floats, signs: Floats, blocks: Ints) -> Floats:
    """Profiles whose classes have equal means, while each cell keeps its spread and its missing values."""
    values = residuals * signs
    members = (blocks[:, None] == np.unique(blocks[blocks <= 0])).astype(values.dtype)
    known = ~np.isnan(values)
    values -= (np.where(known, values, 0) @ members / np.maximum(known @ members, 1)) @ members.T
    return values


def _fit_adaptive(profiles: Profiles, options: Options, rng: np.random.Generator) -> Adaptive:
    """The θ whose consistency most exceeds that on shuffled values. Consistency alone favours a large θ3,
    since the most variable genes then lead the list in every resample, whatever the labels."""
    values, labels = profiles.values[:: -(-len(profiles.values) // _GENES_FOR_THETA)], profiles.labels
    # Damping beyond the error in a standard deviation would only hold back the genes that vary little.
    reach = np.median(class_distances(values, labels)[2]) / np.sqrt(len(labels) - labels.max() - 1)
    thetas = candidate_thetas(reach, rng, options.free_theta1)
    by_chance = consistencies(rng.permuted(values, axis=1), labels, thetas, rng)
    return most_consistent(thetas, consistencies(values, labels, thetas, rng) - by_chance)


def _evidence(values: Floats, labels: Ints, adaptive: Adaptive, two_way: Floats) -> Floats:
    """3 × genes: the two adaptive scores, and −log of the two-way score's tail share."""
    return np.vstack([adaptive.scores(class_distances(values, labels)), two_way])


def _null_evidence(
    profiles: Profiles, adaptive: Adaptive, tree: GeneTree, splits: Ints, signs: Floats, draws: int
) -> tuple[Floats, Floats]:
    """The evidence of genes under the labels in `splits`, and of their residuals under `signs`.

    Each gene takes `draws` of either, or somewhat more.
    """
    values, labels = profiles.values, profiles.labels
    true_two_way = _two_way_evidence(tree, labels)
    two_way = [_two_way_evidence(tree, split) for split in splits]
    shuffles, flips = [], []
    for turn, chunk in enumerate(progress(list(chunks(values)), "Shuffling labels")):
        for draw in _share_of(len(splits), draws, turn):
            shuffles.append(
                _evidence(values[chunk], splits[draw], adaptive, two_way[draw][tree.leaves[chunk]])
            )
        noise = residuals(values[chunk], labels)
        for draw in _share_of(len(signs), draws, turn):
            null = flipped(noise, signs[draw], profiles.blocks)
            flips.append(_evidence(null, labels, adaptive, true_two_way[tree.router.leaves_of(null)]))
    return np.hstack(shuffles), np.hstack(flips)


def _share_of(count: int, draws: int, turn: int) -> range:
    """About `draws` evenly spaced numbers below `count`, offset by `turn`, so chunks use different ones."""
    stride = max(count // draws, 1)
    return range(turn % stride, count, stride)


def _calibrate(observed: Floats, shuffles: Floats, flips: Floats) -> tuple[Floats, Floats]:
    """Each gene's fused statistic and its p-value."""
    reference = np.hstack([observed[:2], shuffles[:2]])
    fused, *nulls = (_fuse(evidence, reference) for evidence in (observed, shuffles, flips))
    return fused, np.maximum(*(_tail_shares(fused, null) for null in nulls))


def _fuse(evidence: Floats, reference: Floats) -> Floats:
    """Fisher's weighted sum, in which an adaptive score counts by its tail share in `reference`."""
    mean, hausdorff = (
        -np.log(_tail_shares(evidence[row], reference[row]), dtype=np.float32) for row in (0, 1)
    )
    return 2 * (_MEAN * mean + _HAUSDORFF * hausdorff + _TWO_WAY * evidence[2])


def _tail_shares(scores: Floats, null: Floats) -> Floats:
    return (1 + count_beyond(scores, iter([null]))) / (1 + len(null))


def _two_way_evidence(tree: GeneTree, labels: Ints) -> Floats:
    """For each leaf, −log of the share of genes with a better two-way score; ties count half."""
    tiers = np.unique(-tree.cluster_scores(labels).sum(axis=1), return_inverse=True)[1]
    sizes = np.bincount(tiers, tree.leaf_sizes)
    return -np.log((sizes.cumsum() - sizes / 2) / sizes.sum())[tiers].astype(np.float32)
