"""One new sample's scores, call and `qc`. No other sample has a say."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from rulomics.arrays import Bools, Floats
from rulomics.data.transforms import TRANSFORMS
from rulomics.errors import InputError
from rulomics.rules import sample_checks as checks
from rulomics.rules.frozen import FrozenModel, check_zone
from rulomics.rules.gene_matching import FileGenes, Matches
from rulomics.rules.new_scale import Scale, to_model_scale
from rulomics.rules.reference import Likeness
from rulomics.rules.sample_checks import NoCall
from rulomics.rules.text import Rule, grounds
from rulomics.words import listed

OK, DOUBT, NO_CALL = "ok", "doubt: ", "no call: "  #: how a `qc` value starts


@dataclass(frozen=True)
class Options:
    """The user's choices, which `FrozenModel.predict` describes."""

    transform: str | None = None
    drop: Collection[str] = ()
    no_call_below: float | None = None
    allow_unlike: bool = False

    def __post_init__(self) -> None:
        check_zone(self.no_call_below)
        if self.transform not in (None, "auto", *TRANSFORMS):
            raise InputError(f"transform is {self.transform!r}; it must be one of {', '.join(TRANSFORMS)}.")


@dataclass(frozen=True, eq=False)
class Row:
    """What is said of one sample."""

    scores: Floats
    called: int | None
    rules: str = ""
    doubts: list[str] = field(default_factory=list)
    refusal: NoCall | None = None

    @property
    def qc(self) -> str:
        if self.refusal:
            return f"{NO_CALL}{self.refusal}"
        return DOUBT + "; ".join(self.doubts) if self.doubts else OK


@dataclass(frozen=True, eq=False)
class Caller:
    """A model that is set up for one file's columns. It sees one sample at a time."""

    frozen: FrozenModel
    file: FileGenes
    kept: Bools
    scale: Scale
    options: Options
    is_other_assay: bool

    @cached_property
    def matches(self) -> Matches:
        return self.file.match_model(self.frozen)

    @cached_property
    def rules(self) -> list[Rule]:
        return self.frozen.rules

    @cached_property
    def profile_matches(self) -> Matches | None:
        profile, trained_on = self.frozen.profile, self.frozen.sample_statistics.genes
        return (
            self.file.match(profile.genes, profile.symbols, trained_on, self.frozen.by_gene)
            if profile
            else None
        )

    def read(self, sample: Floats) -> Floats:
        return np.where(self.kept, self.matches.read(sample), np.nan)

    def row(self, sample: Floats) -> Row:
        frozen, model = self.frozen, self.frozen.model
        if not len(model):
            return Row(model.priors, int(model.priors.argmax()), doubts=["the model has no rules"])
        try:
            genes, doubts = self._checked(sample)
            scores = model.scores(genes[None])
            called = int(model.calls(scores)[0])
            doubts += self._zero_doubts(genes, called)
        except NoCall as refusal:
            return Row(np.full(len(frozen.class_names), np.nan), None, refusal=refusal)
        rules, least = (
            grounds(model, self.rules, genes, called),
            self.options.no_call_below or frozen.no_call_below,
        )
        if least and scores[0, called] < least:
            return Row(scores[0], None, rules, refusal=NoCall(unsure(least)))
        return Row(scores[0], called, rules, doubts)

    def _checked(self, sample: Floats) -> tuple[Floats, list[str]]:
        """The model's genes on its scale, and what to doubt."""
        frozen = self.frozen
        if checks.may_be_ct(frozen, self.read(sample)):
            likeness = self._likeness(sample)
            if not likeness or likeness.inverted < likeness.distance:
                raise NoCall(checks.INVERTED)
        sample, doubts = to_model_scale(frozen, sample, self.read, self.scale)
        genes = self.read(sample)
        if not checks.can_vote(frozen, ~np.isnan(genes), self.kept):
            raise NoCall(checks.TOO_FEW_VALUES)
        if (gaps := np.isnan(genes)).any():
            doubts.append(f"no vote from {self._names(gaps)}")
        if frozen.profile and (likeness := self._likeness(sample)):
            doubts += checks.likeness_doubts(frozen.profile, likeness, self.options.allow_unlike)
        else:
            checks.check_direction(frozen, genes)
            doubts += ["too few genes to check the tissue"] * bool(frozen.profile)
        doubts += checks.scale_doubts(frozen, sample, genes, is_declared=self.scale is Scale.DECLARED)
        return genes, doubts + ["the cuts were set on another assay"] * self.is_other_assay

    def _likeness(self, sample: Floats) -> Likeness | None:
        profile, matches = self.frozen.profile, self.profile_matches
        return profile.likeness(matches.read(sample), matches.by_id) if profile and matches else None

    def _zero_doubts(self, genes: Floats, called: int) -> list[str]:
        """A call must hold whether an unexpected zero is real, or a gene that was not quantified."""
        model, zeros = self.frozen.model, checks.unexpected_zeros(self.frozen, genes)
        if not zeros.any():
            return []
        others = np.where(zeros, np.nan, genes)
        can_vote = checks.can_vote(self.frozen, ~np.isnan(others), self.kept)
        is_confirmed = can_vote and model.calls(model.scores(others[None]))[0] == called
        # One who drops the genes that were not quantified says that the other zeros are real.
        if not (is_confirmed or self.options.drop or self.options.allow_unlike):
            raise NoCall(
                f"it rests on a zero for {self._names(zeros)}; `drop` a gene that was not quantified"
            )
        return [f"a zero for {self._names(zeros)}, which no training sample had"]

    def _names(self, genes: Bools) -> str:
        return listed(compress(self.frozen.gene_names, genes))


def unsure(least: float) -> str:
    return f"the score is under {least:g}"
