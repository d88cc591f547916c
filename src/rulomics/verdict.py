"""The one answer to whether a study's rules can be relied on, from all the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rulomics.data import confounding
from rulomics.data.groups import conditions, named_sets
from rulomics.data.likeness import near_duplicates
from rulomics.data.odd_samples import odd_samples
from rulomics.identity import find_genes
from rulomics.methods import BALANCED, SIGNATURE, title
from rulomics.result_files import ResultFiles
from rulomics.stats.permutations import share_unchanged
from rulomics.words import counted, joined, listed

_LEVEL = 0.05
_FEWEST_PATIENTS = 5  # in a class; the intervals are not known to hold with fewer
_NEARLY_NEVER = 0.1
_HEADLINE = ("balanced_accuracy", "sensitivity", "specificity", "auc")


@dataclass(frozen=True)
class Verdict:
    """Whether a study's rules can be relied on.

    Attributes
    ----------
    level : {"supported", "doubtful", "chance"}
        The rules beat chance and nothing known undermines that; they beat it, but confounding, a failed
        validation or too little evidence says not to rely on them; or they do not beat it.
    reasons : list of str
        Sentences: the answer, the accuracy, each ground for doubt, and then what else a reader should know.
    figures : dict
        `method`, its `balanced_accuracy`, `sensitivity`, `specificity` and `auc`, each also with `_low` and
        `_high`; `p_value`, which is None without `shuffles`; `chance`, `case`, `samples` and `patients`.
    """

    level: str
    reasons: list[str]
    figures: dict[str, Any]

    def __str__(self) -> str:
        return " ".join(self.reasons)


def beats_chance(results: ResultFiles) -> pd.Series:
    """By method: whether its interval lies above guessing and, if its labels were shuffled, it beat those."""
    rows = _nested(results)
    is_matched = rows["p_value"] > np.maximum(_LEVEL, 1.001 / (rows["shuffles"] + 1))
    beats = (rows["balanced_accuracy_low"] > 1 / len(results.data.class_names)) & ~is_matched
    return beats.mask(beats.index == "panel", beats[BALANCED]) if BALANCED in beats else beats


def judge(results: ResultFiles) -> Verdict:
    """The first rule learner decides: the best of several would be an optimistic figure."""
    first, *others = results.settings["learners"]
    evidence, beats = _Evidence(results, first), beats_chance(results)
    if evidence.seems_to_beat_chance():
        doubts = list(evidence.doubts())
        level = "doubtful" if doubts else "supported"
        answer = (
            "Do not rely on these rules yet, though they score above guessing."
            if doubts
            else "The classes can be told apart better than chance."
        )
        more = [*doubts, *evidence.remarks()]
    elif winners := [title(method) for method in others if beats[method]]:
        level, answer = "doubtful", f"{title(first)} does not beat chance."
        more = [f"Only {joined(winners)} did, which is weak evidence when several methods are tried."]
    elif beats.get("svm") and not evidence.confounders:
        level, answer = "chance", "No rule method beats chance."
        more = [
            f"The linear SVM reaches {_nested(results)['balanced_accuracy']['svm']:.0%}, so the classes may "
            "differ a little in many genes, which short rules cannot use."
        ]
    else:
        level, answer = "chance", "Nothing beats chance: no rule method tells the classes apart reliably."
        more = ["Do not use the rules on new samples.", *evidence.too_few_patients()]
    if not evidence.seems_to_beat_chance() and evidence.confounders:
        more.append(f"The classes are confounded with {joined(link.name for link in evidence.confounders)}.")
    reasons = [answer, evidence.accuracy(), *more, *evidence.other_fields(), *odd_samples(results.data)]
    return Verdict(level, reasons, evidence.figures())


def _nested(results: ResultFiles) -> pd.DataFrame:
    rows = results["cv/summary.tsv"].query("protocol == 'nested'").set_index("method")
    shuffled = results["cv/permutation.tsv"].set_index("method")[["p_value", "shuffles", "shuffled_mean"]]
    return rows.join(shuffled.astype(float)).fillna({"shuffles": 0})


def _interval(row: pd.Series, name: str = "balanced_accuracy") -> str:
    return f"95% interval {row[f'{name}_low']:.0%} to {row[f'{name}_high']:.0%}"


class _Evidence:
    """What is known of one method on one study, as sentences."""

    def __init__(self, results: ResultFiles, learner: str) -> None:
        self.results, self.data, self.learner = results, results.data, learner
        self.rows = _nested(results)
        #: Whether the rules part the classes does not hang on where a target puts their threshold.
        self.method = BALANCED if BALANCED in self.rows.index else learner
        self.row = self.rows.loc[self.method]
        self.chance = 1 / len(self.data.class_names)
        self.links = [link for link in confounding.class_links(self.data) if link.follows]
        #: The technical fields that follow the class.
        self.confounders = [link for link in self.links if link.technical]
        self.patients = pd.Series(confounding.units(self.data)).groupby(self.data.classes).nunique()

    def figures(self) -> dict[str, Any]:
        names = [f"{metric}{end}" for metric in _HEADLINE for end in ("", "_low", "_high")]
        values = {**self.rows.loc[self.learner, names], "p_value": self.row["p_value"]}
        found = {name: None if pd.isna(value) else float(value) for name, value in values.items()}
        return {"method": self.learner, **found} | {
            "shuffles": int(self.row["shuffles"]),
            "chance": self.chance,
            "case": self.data.case,
            "samples": len(self.data.samples),
            "patients": len(set(confounding.units(self.data))),
        }

    def accuracy(self) -> str:
        row, within = self.row, " within batches" * bool(self._strata.any() and self.data.cohorts is None)
        test = f"; p = {row['p_value']:.2g} against shuffled labels{within}" if row["shuffles"] else ""
        held_out = "cohorts" if len(self._left_out) else "samples"
        return (
            f"{title(self.method)}: {row['balanced_accuracy']:.1%} balanced accuracy on {held_out} "
            f"held out of training ({_interval(row)}{test}); guessing gets {self.chance:.0%}."
        )

    def seems_to_beat_chance(self) -> bool:
        """It beat the shuffles; or it scores well, and the shuffles could not tell or blame a batch."""
        row = self.row
        if row["p_value"] <= _LEVEL:
            return True
        scores_well = row["balanced_accuracy_low"] > self.chance
        least = max(1.001 / (row["shuffles"] + 1), 2 * self._least_p)
        return bool(scores_well and (self.confounders or not row["p_value"] > least))

    def doubts(self) -> Iterator[str]:
        """Each of these makes the verdict doubtful."""
        if self._inseparable:
            yield self._inseparable
        elif self.confounders and not self._holds_within_batches:
            yield f"{self._within_batches()} That is too little to rule out a technical cause."
        else:
            yield from self._too_little_evidence()
        yield from (said for said, has_failed in self._other_cohorts() if has_failed)
        yield from self._ungrouped_replicates()

    def remarks(self) -> Iterator[str]:
        """None of these changes the level."""
        if self.method != self.learner:
            own = self.rows.loc[self.learner]
            yield (
                f"At the threshold that the target sets, the sensitivity is {own['sensitivity']:.0%} and the "
                f"specificity {own['specificity']:.0%}."
            )
        if self.confounders and not self._inseparable and self._holds_within_batches:
            yield self._within_batches()
            yield from self._never_together()
        yield from (said for said, has_failed in self._other_cohorts() if not has_failed)
        yield from self._gain()
        yield from self._signatures()
        better = self.rows[self.rows["balanced_accuracy_low"] > self.row["balanced_accuracy_high"]]
        if len(better := better["balanced_accuracy"].nlargest(3)):
            named = joined(f"{title(name)} ({share:.0%})" for name, share in better.items())
            yield f"Clearly more accurate here: {named}."
        # Where many are wrong, that says nothing of any one.
        if 0 < len(wrong := self._misclassified()) <= len(self.data.samples) / 5:
            how = (
                "Nearly always misclassified"
                if self.data.cohorts is None
                else "Scored like the other class of their cohort"
            )
            yield f"{how}, and so perhaps mislabelled: {listed(wrong)}."

    def _misclassified(self) -> list[str]:
        """A whole cohort can miss through its cut, so there a sample must also outscore the other class."""
        data, samples = self.data, self._own("cv/samples.tsv").set_index("sample")
        wrong = samples.index[samples["share_right"] <= _NEARLY_NEVER].tolist()
        if data.cohorts is None or not wrong:
            return wrong
        is_case, scores = data.y == data.case, samples["mean_score"].reindex(data.samples)
        cases, others = (
            scores.where(side).groupby(data.cohorts).transform("median") for side in (is_case, ~is_case)
        )
        is_beyond = (is_case & (scores < others) | ~is_case & (scores > cases)) & (len(data.class_names) == 2)
        return [sample for sample in wrong if is_beyond[sample]]

    def other_fields(self) -> Iterator[str]:
        if names := [link.name for link in self.links if not link.technical]:
            yield f"The class also goes with {listed(names, 6)}, which the genes may reflect instead."

    def too_few_patients(self) -> list[str]:
        fewest = int(self.patients.min())
        said = f"{self.patients.idxmin()!r} has only {counted(fewest, 'independent sample')}"
        return [f"{said}, and it takes {_FEWEST_PATIENTS} to judge an accuracy."] * (
            fewest < _FEWEST_PATIENTS
        )

    def _own(self, file: str) -> pd.DataFrame:
        table = self.results[file]
        return table[table["method"] == self.method]

    @cached_property
    def _left_out(self) -> pd.DataFrame:
        """The cohorts of several classes that training did without."""
        if "cv/cohorts.tsv" not in self.results:
            return pd.DataFrame()
        return self._own("cv/cohorts.tsv").dropna(subset="balanced_accuracy").query("left_out")

    @cached_property
    def _strata(self) -> np.ndarray:
        return confounding.shuffling_strata(self.data)

    @cached_property
    def _least_p(self) -> float:
        return share_unchanged(self.data.labels, self.data.patients, self._strata)

    @cached_property
    def _inseparable(self) -> str:
        """A sentence, if class and batch cannot be told apart."""
        data = self.data
        apart = confounding.inseparable_classes(data.labels, confounding.technical_strata(data))
        names = [link.name for link in self.confounders if link.separates]
        if not names and not len(apart):
            return ""
        names = names or [link.name for link in self.confounders] or list(map(repr, data.roles.batch_from))
        classes = "The classes"
        if len(data.class_names) > 2 and len(apart):
            classes = f"Some classes ({listed(data.class_names[at] for at in apart)})"
        return (
            f"{classes} are wholly confounded with {joined(names or ['the cohort'])}, so the rules may only "
            "recognise how the samples were measured. Measure samples of each class together."
        )

    @property
    def _holds_within_batches(self) -> bool:
        within = self._own("cv/batches.tsv")
        return bool(
            (within["balanced_accuracy_low"] > within["chance"]).any() and not self.row["p_value"] > _LEVEL
        )

    def _within_batches(self) -> str:
        within, row = self._own("cv/batches.tsv").iloc[0], self.row
        shuffled = (
            f" Labels shuffled among them score {row['shuffled_mean']:.0%} overall."
            if row["shuffles"]
            else ""
        )
        return (
            f"The classes are partly confounded with {joined(link.name for link in self.confounders)}. Among "
            f"samples that are alike in that, the balanced accuracy is {within['balanced_accuracy']:.0%} "
            f"({_interval(within)}; guessing gets {within['chance']:.0%}).{shuffled}"
        )

    def _never_together(self) -> Iterator[str]:
        strata = pd.Series(confounding.technical_strata(self.data)).groupby(self.data.classes).agg(set)
        pairs = combinations(strata.index, 2)
        if apart := [f"{one} from {other}" for one, other in pairs if strata[one].isdisjoint(strata[other])]:
            yield f"That does not test telling {listed(apart, 4)}, which were never measured together."

    def _too_little_evidence(self) -> Iterator[str]:
        row = self.row
        if few := self.too_few_patients():
            yield from few
        elif row["p_value"] <= _LEVEL:
            if row["balanced_accuracy_low"] <= self.chance:
                yield "The interval reaches down to guessing, so more samples are needed."
        elif row["shuffles"] + 1 < 1 / _LEVEL:
            yield (
                f"With {counted(int(row['shuffles']), 'shuffle')} of the labels, chance cannot be ruled out. "
                f"Set `permutations: {{{self.learner}: 200}}`."
            )
        else:
            yield f"So few samples can trade labels that p cannot fall below {self._least_p:.2g}."

    def _other_cohorts(self) -> Iterator[tuple[str, bool]]:
        """Sentences on left-out and validation cohorts, each with whether the rules failed."""
        if "cv/cohorts.tsv" in self.results:
            cohorts = self._left_out
            if not len(cohorts):
                yield (
                    "No cohort with several classes could be left out to try the rules on.",
                    False,
                )
            weak = cohorts.loc[[at for at, cohort in cohorts.iterrows() if self._has_failed(cohort)]]
            if len(weak):
                named = (f"{row.cohort} ({row.balanced_accuracy:.0%})" for row in weak.itertuples())
                said = f"The rules did poorly on {len(weak)} of the {len(cohorts)} cohorts: {listed(named)}."
                yield said, 2 * len(weak) >= len(cohorts)
        if "validation/summary.tsv" not in self.results:
            return
        called = self.results["validation/summary.tsv"].query("samples + no_call > 0")
        usable = called["cohort"].isin(called["cohort"][called["method"] == self.learner])
        scored = called[usable & (called["method"] == self.method)]
        for _, cohort in scored.iterrows():
            figures = f"{cohort['balanced_accuracy']:.0%} balanced accuracy ({_interval(cohort)})"
            refused = f"no call on {cohort['no_call']} of its {cohort['no_call'] + cohort['samples']} samples"
            figures += f", with {refused}" * bool(cohort["no_call"])
            if cohort["no_call"] >= cohort["samples"]:
                said = f"The rules do not carry over to the validation cohort {cohort['cohort']}: {refused}."
                yield f"{said} Their `qc` says why.", True
            elif self._has_failed(cohort):
                said = f"The rules failed on the validation cohort {cohort['cohort']}: {figures}."
                if cohort["auc_low"] > 0.5:
                    said += (
                        f" They still rank its samples (AUC {cohort['auc']:.2f}), so `rulomics recalibrate` "
                        "may mend their cuts."
                    )
                yield said, True
            else:
                is_shown = cohort["balanced_accuracy_low"] > self.chance
                end = "." if is_shown else ", which neither confirms nor refutes them."
                yield f"On the validation cohort {cohort['cohort']} the rules reach {figures}{end}", False
        applied = set(self.results["validation/summary.tsv"].query("method == @self.learner")["cohort"])
        for name in self.results.settings["validate_on"]:
            if name not in applied:
                yield f"The rules could not be applied to {name}; validation/notes.txt says why.", True
            elif name not in set(scored["cohort"]):
                yield f"The rules are not validated on {name}, which has no new samples to score.", False

    def _has_failed(self, cohort: pd.Series) -> bool:
        """Half of the lead over guessing is lost, and it may be none or is clearly below the CV's."""
        halfway = (self.row["balanced_accuracy"] + self.chance) / 2
        return bool(
            cohort["balanced_accuracy"] < halfway
            and (
                cohort["balanced_accuracy_low"] <= self.chance
                or cohort["balanced_accuracy_high"] < self.row["balanced_accuracy_low"]
            )
        )

    def _ungrouped_replicates(self) -> Iterator[str]:
        """Reading groups them, unless it was told not to."""
        data, patients = self.data, confounding.units(self.data)
        found = near_duplicates(data.values, conditions(data.fields, data.classes.tolist())).replicates
        # A patient's samples of two classes give nothing away.
        apart = [rows for rows in found if len(set(patients[rows])) > len(set(data.labels[rows]))]
        if sum(map(len, apart)) > len(patients) / 4:
            yield (
                f"Near-duplicate samples count as independent, which inflates the accuracy: "
                f"{named_sets(data, apart)}. Remove `group_from: null`."
            )

    def _gain(self) -> Iterator[str]:
        for _, gain in self.results["cv/gain.tsv"].query("method == 'panel_clinical'").iterrows():
            alone, both = self.rows["balanced_accuracy"][["clinical", "panel_clinical"]]
            mean, low, high = (100 * gain[f"balanced_accuracy_gain{end}"] for end in ("", "_low", "_high"))
            adds = "adds to them" if low > 0 else "is not shown to add to them"
            yield (
                f"The covariates ({joined(self.data.roles.covariates)}) reach {alone:.0%} alone and "
                f"{both:.0%} with the panel, which {adds}: {mean:+.0f} points "
                f"(95% interval {low:+.0f} to {high:+.0f})."
            )

    def _signatures(self) -> Iterator[str]:
        for name, sides in self.results.settings["signatures"].items():
            row, genes = self.rows.loc[SIGNATURE + name], [gene for side in sides.values() for gene in side]
            found = find_genes(genes, self.data.genes, self.data.symbols)
            absent = [gene for gene, columns in zip(genes, found, strict=True) if not columns]
            lacks = f", without {listed(absent)}, which the data lacks" if absent else ""
            yield f"The signature {name} reaches {row['balanced_accuracy']:.0%} ({_interval(row)}){lacks}."
