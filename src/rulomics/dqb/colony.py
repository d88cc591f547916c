"""The bee colony that searches for one class's fittest rule (Alshamlan 2018).

A food source is a rule. Its score, true positives × true negatives, is its fitness as an integer.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rulomics.arrays import Floats, Ints, Words
from rulomics.discretise.bitsets import popcount
from rulomics.dqb.space import HIGH_MAX, HIGH_MIN, MAX, MEAN, MIN, SCALE, WIDTH, Found, Positions, Space
from rulomics.kernels import inlined, kernel
from rulomics.kernels import unsigned as uint64

# An item is a gene and its bounds, with the positions in `Space.order` of the samples that it covers.
_ITEM = np.dtype([("gene", "u8"), ("low", "f8"), ("high", "f8"), ("start", "u4"), ("stop", "u4")])
# One random word gives a trial all its numbers, as successive steps of a multiplicative generator.
_STEPS = np.array([pow(0xF1357AEA2E62A9C5, slot, 1 << 64) for slot in range(10)], dtype=np.uint64)


@dataclass(frozen=True)
class Colony:
    """Half of the `bees` are employed, one at each source, and half are onlookers."""

    bees: int = 200
    cycles: int = 2500
    limit: int = 10  #: failed trials after which a scout may replace a source
    dynamic: bool = True  #: the paper's dynamic local search, or else the original one

    def search(self, space: Space, items: int, rng: np.random.Generator, ceiling: float = 1.0) -> Found:
        """The fittest rule met; among equals the most confident, then the best supported, then the
        oldest. The search ends early with the cycle that reaches `ceiling`, which no rule can beat."""
        pairs, sources = space.positives * space.negatives, self.bees // 2
        rules, (scores, failures) = np.zeros((sources + 1, items), _ITEM), np.zeros((2, sources), np.intp)
        visits, wheel, inside = np.arange(2 * sources), np.zeros(sources), np.zeros_like(space.members)
        work = np.zeros(2, _ITEM), scores, failures, visits, wheel, inside
        effort = int(self.cycles), int(self.limit), bool(self.dynamic), round(ceiling * pairs)
        seed = int(rng.integers(2**63))
        score = _forage(*space[:-2], space.negatives, rules, work, *effort, seed)
        best = rules[-1]
        genes, low, high = best["gene"].astype(np.intp), best["low"], best["high"]
        if score:  # or else an interval may hold none of the class's values
            own = space.own[genes]
            within = (low[:, None] <= own) & (own <= high[:, None])
            low = own.min(axis=1, where=within, initial=np.inf)
            high = np.where(high < np.inf, own.max(axis=1, where=within, initial=-np.inf), high)
        return Found(genes, low, high, score / pairs)


@kernel
def _forage(
    own: Floats,
    guide: Positions,
    starts: Positions,
    stops: Positions,
    order: Positions,
    prefixes: Words,
    limits: Floats,
    shift: int,
    members: Words,
    negatives: int,
    rules: np.ndarray,
    work: tuple[np.ndarray, Ints, Ints, Ints, Floats, Words],
    cycles: int,
    limit: int,
    dynamic: bool,
    ceiling: int,
    seed: int,
) -> int:
    """`rules` has a row for each source, and a last one that receives the best rule.

    The steps are inner functions because numba counts references to every array that it passes.
    """
    sources, items, genes = len(rules) - 1, rules.shape[1], len(limits)
    undo, scores, failures, visits, wheel, inside = work
    bits = uint64(shift)

    def has(source: int, count: int, gene: int) -> bool:
        found = False
        for at in range(count):
            found |= rules[source, at]["gene"] == gene
        return found

    def place(item: Any, gene: int, low: float, high: float) -> None:
        """Clip and order the bounds, and find them among the values, starting from the guide."""
        low = min(max(low, limits[gene, MIN]), limits[gene, MAX])
        high = min(max(high, limits[gene, HIGH_MIN]), limits[gene, HIGH_MAX])
        low, high = min(low, high), max(low, high)
        origin, scale = limits[gene, MIN], limits[gene, SCALE]
        start = uint64(guide[gene, uint64(np.intp((low - origin) * scale))])
        stop = uint64(guide[gene, uint64(np.intp(min((high - origin) * scale + 1, guide.shape[1] - 1.0)))])
        while own[gene, start] < low:
            start += uint64(1)
        while stop and own[gene, stop - uint64(1)] > high:
            stop -= uint64(1)
        item["gene"], item["low"], item["high"] = gene, low, high
        item["start"], item["stop"] = starts[gene, start], stops[gene, stop]

    def new_item(item: Any, gene: int, draw: int) -> None:
        mean, width = limits[gene, MEAN], limits[gene, WIDTH]
        place(item, gene, mean - _uniform(draw, 2) * width, mean + _uniform(draw, 3) * width)

    def scout(source: int, draw: int) -> None:
        for at in range(items):
            draw = _scramble(draw + uint64(1))
            while has(source, at, _pick(draw, 0, genes)):
                draw = _scramble(draw + uint64(1))
            new_item(rules[source, at], _pick(draw, 0, genes), draw)

    def vary(source: int, first: int, second: int, draw: int) -> None:
        """Dynamic search moves the first item to another gene and widens the second. The original
        search moves the first item's gene or one of its bounds, towards or away from a partner's."""
        partner = _pick(draw, 1, sources - 1)
        item, other = rules[source, first], rules[partner + uint64(partner >= source), first]
        step = _uniform(draw, 5) if dynamic else 2 * _uniform(draw, 5) - 1
        moved = np.intp(item["gene"]) + step * (np.intp(item["gene"]) - np.intp(other["gene"])) + 0.5
        gene = uint64(np.intp(min(max(moved, 0.0), genes - 1.0)))
        free = not has(source, items, gene)
        if dynamic:
            if free:
                new_item(item, gene, draw)
            item = rules[source, second]
            gene = item["gene"]
            # Widening an item that was just drawn would put narrow intervals out of reach.
            width = limits[gene, WIDTH] * (not (free & (first == second)))
            low, high = item["low"] - _uniform(draw, 7) * width, item["high"] + _uniform(draw, 8) * width
        else:
            part = _pick(draw, 7, 3)
            gene = gene if (part == 0) & free else item["gene"]
            low, high = item["low"], item["high"]
            low += step * (part == 1) * (low - other["low"])
            high += step * (part == 2) * (high - other["high"]) if high < np.inf else 0.0
        place(item, gene, low, high)

    def count_few(source: int) -> tuple[int, int]:
        """How many of the class's samples the rule covers, and how many of all: in one word or two."""
        last = uint64(len(members) - 1)
        first, second = ~uint64(0), ~uint64(0) * last
        for at in range(items):
            item = rules[source, at]
            first &= prefixes[item["gene"], item["stop"], 0] & ~prefixes[item["gene"], item["start"], 0]
            second &= (
                prefixes[item["gene"], item["stop"], last] & ~prefixes[item["gene"], item["start"], last]
            )
        hits = popcount(first & members[0]) + popcount(second & members[last])
        return hits, popcount(first) + popcount(second)

    def count_many(source: int) -> tuple[int, int]:
        """As `count_few`, for more words: cover up to the nearest stored prefixes, then drop the excess."""
        for at in range(items):
            item = rules[source, at]
            gene, start, stop = item["gene"], uint64(item["start"]), uint64(item["stop"])
            first, last = start >> bits, (stop + (uint64(1) << bits) - uint64(1)) >> bits
            for word in range(len(members)):
                so_far = inside[word] if at else ~uint64(0)
                inside[word] = so_far & prefixes[gene, last, word] & ~prefixes[gene, first, word]
            for begin, end in (first << bits, start), (stop, min(last << bits, uint64(order.shape[1]))):
                for position in range(begin, end):
                    sample = uint64(order[gene, position])
                    inside[sample >> uint64(6)] &= ~(uint64(1) << (sample & uint64(63)))
        hits = covered = 0
        for word in range(len(members)):
            hits += popcount(inside[word] & members[word])
            covered += popcount(inside[word])
        return hits, covered

    best_score, best_hits, best_covered = -1, 0, 1
    counter = _scramble(uint64(seed))
    # Cycle 0 draws every source. Each later one has employed bees, onlookers, and last a scout.
    for cycle in range(cycles + 1):
        for turn in range(2 * sources + 1 if cycle else sources):
            counter += uint64(1)
            draw = _scramble(counter)
            if turn == sources:
                _send_onlookers(scores, wheel, visits, draw)
            source = uint64(visits[turn] if turn < 2 * sources else _most_failed(failures))
            if turn == 2 * sources and failures[source] <= limit:
                break

            scouting = cycle == 0 or turn == 2 * sources
            first, second = _pick(draw, 4, items), _pick(draw, 6, items)
            undo[0], undo[1] = rules[source, first], rules[source, second]
            if scouting:
                scout(source, draw)
            else:
                vary(source, first, second, draw)
            hits, covered = count_many(source) if shift else count_few(source)
            score = hits * (negatives - covered + hits)

            if score >= best_score:
                surer = hits * best_covered - best_hits * covered
                if score > best_score or surer > 0 or (surer == 0 and hits > best_hits):
                    best_score, best_hits, best_covered = score, hits, covered
                    for at in range(items):
                        rules[sources, at] = rules[source, at]
            if scouting or score > scores[source]:
                scores[source], failures[source] = score, 0
            else:
                rules[source, first], rules[source, second] = undo[0], undo[1]
                failures[source] += 1
        if best_score >= ceiling:
            break
    return best_score


@inlined
def _most_failed(failures: Ints) -> int:
    worst, most = 0, 0
    for source in range(len(failures)):
        if failures[source] > most:
            worst, most = source, failures[source]
    return worst


@inlined
def _send_onlookers(scores: Ints, wheel: Floats, visits: Ints, draw: int) -> None:
    """Draw the second half of `visits` by score. If all scores are 0, all sources are equally likely."""
    total = 0.0
    for source in range(len(scores)):
        total += scores[source] + 1e-9
        wheel[source] = total
    for bee in range(len(scores)):
        target = total * _uniform(_scramble(draw + uint64(bee)), 0)
        first, size = uint64(0), uint64(len(wheel))
        while size > uint64(1):
            half = size >> uint64(1)
            first += half * uint64(wheel[first + half - uint64(1)] <= target)
            size -= half
        visits[len(scores) + bee] = first


@inlined
def _scramble(counter: int) -> int:
    """SplitMix64: a random word for each value of a counter."""
    word = counter * uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))


@inlined
def _uniform(draw: int, slot: int) -> float:
    return np.intp(draw * _STEPS[slot] >> uint64(11)) * 2.0**-53


@inlined
def _pick(draw: int, slot: int, count: int) -> int:
    return (draw * _STEPS[slot] >> uint64(32)) * uint64(count) >> uint64(32)
