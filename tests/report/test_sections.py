"""What the report says, read from its blocks."""

import base64
import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from support import changed, made_up

from rulomics import analyse
from rulomics.report.answer_section import by_cause
from rulomics.report.colours import class_colours
from rulomics.report.evidence_section import mean_roc
from rulomics.report.page import Chapter, page_text

QUICK = {"analyses": ["panel"], "cv": {"repeats": 3}, "permutations": {"panel": 20}, "comparators": []}


def chapter_of(results):
    results.make("report.json")
    return Chapter(**results["report.json"])


def content(results, kind, name):
    block = next(block for block in chapter_of(results).blocks(kind) if block["name"] == name)
    return json.loads(gzip.decompress(base64.b64decode(block["packed"])))


def methods(results):
    return dict(chapter_of(results).sections)["Methods"][0]["text"]


@pytest.fixture(scope="module")
def logged():
    """A weak signal on a known scale, whose case is the second class, with a cohort to validate on."""
    data, other = (replace(made_up(shift=0.9, seed=seed), transform="log2", case="B") for seed in (0, 1))
    return analyse(data, validate_on=[replace(other, name="other")], **QUICK)


@pytest.fixture(scope="module")
def cohorts():
    data = made_up((30, 36), shift=0.9).with_labels(cohorts=["1", "two", "3"] * 22)
    return analyse(replace(data, values=data.values + data.cohorts[:, None]), **QUICK)


def test_the_order_follows_the_readers_questions(awkward):
    sections = dict(chapter_of(awkward).sections)
    assert list(sections)[:5] == ["The answer", "The rules", "Does it hold?", "Samples", "Genes"]
    assert list(sections)[-1] == "The papers' methods"
    assert {block["kind"] for block in sections["The papers' methods"]} == {"folded"}
    assert next(chapter_of(awkward).blocks("verdict"))["reasons"] == awkward.verdict.reasons


@pytest.mark.parametrize("study", ["logged", "awkward", "cohorts"])
def test_the_area_under_the_drawn_curve_is_the_headlines(study, request):
    results = request.getfixturevalue(study)
    x, y = mean_roc(results["cv/predictions.tsv"].query("method == 'panel'"), results.data)
    assert results.verdict.figures["auc"] < 0.995
    assert np.trapezoid(y, x) == pytest.approx(results.verdict.figures["auc"], abs=0.003)


def test_a_sample_that_is_always_wrong_comes_first(awkward):
    first = [column[0] for column in content(awkward, "table", "samples")["columns"]]
    assert first[0] == awkward.data.samples[0] and first[-2:] == ["2 of 2", awkward.data.classes[-1]]


def test_a_gene_has_the_colour_of_the_class_in_which_it_is_higher(logged):
    means = logged.data.X.set_axis(logged.data.symbols, axis=1).groupby(logged.data.y).mean()
    _, *coloured = content(logged, "figure", "volcano")["data"]
    assert coloured
    for dots in coloured:
        (higher,) = set(means[dots["hovertext"]].idxmax())
        assert dots["name"].startswith(f"higher in {higher}")
        assert dots["marker"]["color"] == class_colours("AB")[higher]


def test_a_rule_in_fold_changes_holds_where_the_rule_does(logged):
    signals = 2 ** logged.data.X.set_axis(logged.data.symbols, axis=1)
    said = content(logged, "table", "panel_rules")["columns"][1]
    for rule, words in zip(logged.models["panel"].rules, said, strict=True):
        (condition,) = rule.conditions
        first, _, side, times, _, second = words.replace("higher than", "over 1 times").split()
        holds = np.log2(signals[condition.gene] / signals[condition.minus]) > condition.low
        assert ((signals[first] > float(times) * signals[second]) == (holds == (side == "over"))).mean() > 0.9


def test_only_what_was_logged_here_is_called_log2(logged):
    assert content(logged, "figure", "volcano")["layout"]["xaxis"]["title"]["text"] == "log2 fold change"
    data = made_up()
    scores = (data.values - data.values.mean(axis=1, keepdims=True)) / data.values.std(axis=1, keepdims=True)
    standardised = analyse(replace(data, values=scores), **QUICK | {"permutations": {"panel": 0}})
    assert "log2" not in str(content(standardised, "figure", "volcano")["layout"])
    assert "log2" not in re.sub(r"<script.*?</script>", "", standardised.report, flags=re.DOTALL)


def test_the_methods_paragraph_tells_what_ran_and_nothing_else(logged, cohorts):
    text = methods(logged)
    assert all(words in text for words in ("3 repeats", "permutation test", "validated on other"))
    assert not re.search("StatBicRM|SVM|network|cohort|TMM", text)
    assert "leaving out each cohort" in methods(cohorts) and "repeats" not in methods(cohorts)
    assert not re.search("panel|Accuracy", methods(analyse(made_up(), analyses=[])))


def test_the_forest_plot_has_each_cohort_and_the_headline(cohorts):
    plot = content(cohorts, "figure", "cohorts")
    assert plot["layout"]["yaxis"]["ticktext"] == ["1 (22)", "3 (22)", "two (22)", "Mean over cohorts"]
    expected = [*cohorts["cv/cohorts.tsv"]["balanced_accuracy"], cohorts.verdict.figures["balanced_accuracy"]]
    np.testing.assert_allclose([*plot["data"][1]["x"], *plot["data"][2]["x"]], expected, atol=1e-5)


def test_warnings_are_grouped_by_cause():
    lacking = [
        f"{method} on india: 2 of the model's 10 genes are missing: A, B." for method in ("DQB", "Lasso")
    ]
    confounded = [
        f"The classes are confounded with {name!r} (association 0.{at})." for at, name in enumerate("xy")
    ]
    other = ["DQB on india: 1 of the model's 4 genes are missing: C.", "Samples left out (1): s1."]
    assert by_cause([*lacking, *confounded, *other], ["india"]) == [
        ["DQB on india and Lasso on india: 2 of the model's 10 genes are missing: A, B.", other[0]],
        confounded,
        [other[1]],
    ]


def test_a_page_that_would_be_too_large_says_what_it_leaves_out(awkward, logged):
    chapters = [chapter_of(awkward), chapter_of(logged)]
    whole = page_text("", chapters)
    assert "small enough for email" not in whole
    limit = len(whole.encode()) - 8000
    cut = page_text("", chapters, limit)
    assert limit - 500 < len(cut.encode()) <= limit
    (held,) = re.findall(r"only the first (\d+) of the 400 genes", cut)
    lookup = next(chapters[0].blocks("lookup"))
    assert f">{lookup['records'][: (lookup['ahead'] + int(held)) * lookup['record_length']]}<" in cut


def test_tiny_data_and_empty_results_are_explained():
    tiny = analyse(made_up((3, 3), shift=0), **QUICK | {"analyses": ["panel", "network", "unified"]})
    assert tiny.verdict.level == "chance"
    assert all(words in tiny.report for words in ("so few samples", "3 folds, not 4", "There is no network"))


def test_opposed_genes_are_drawn_with_their_samples_names():
    data = made_up(genes=60, shifted=5, shift=3)
    noise = np.random.default_rng(1).normal(0, 0.5, data.values.shape)
    cpgs = changed(
        data, name="cpgs", kind="methylation", values=(9 - data.values) * (np.arange(60) < 2) + noise
    )
    results = analyse(data, analyses=[], methylation=cpgs)
    dots = content(results, "figure", "opposed_SYM0")["data"]
    assert sorted(name for trace in dots for name in trace["hovertext"]) == sorted(data.samples)
    assert sorted(content(results, "figure", "methylation_changes")["data"][1]["hovertext"]) == [
        "SYM0",
        "SYM1",
    ]
