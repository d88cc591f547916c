import numpy as np
import pandas as pd
import pytest
from support import changed, made_up

from rulomics import InputError
from rulomics.biology.methylation import (
    compare_changes,
    describe,
    match,
    mined_rules,
    opposed_by_chance,
    opposed_genes,
    plotted_values,
)


def texts(words):
    return np.array(list(words), dtype=object)


def paired(sizes=(20, 20)):
    """Each class raises five genes. A gene has two CpGs: opposed in SYM0, 1 and 5, parallel in SYM2."""
    expression = made_up(sizes, genes=60, shifted=5, shift=3)
    slopes = np.zeros(60)
    slopes[[0, 1, 5, 2]] = -1, -1, -1, 1
    noise = np.random.default_rng(1).normal(0, 0.5, (sum(sizes), 120))
    values = np.tile((expression.values - 9) * slopes, 2) + noise
    values[0, 0] = np.nan
    methylation = changed(
        expression,
        name="cpgs",
        kind="methylation",
        values=values[::-1],
        genes=texts(f"cg{at}" for at in range(120)),
        symbols=np.tile(expression.symbols, 2),
        samples=expression.samples[::-1],
        classes=expression.classes[::-1],
    )
    return expression, methylation


def test_opposed_genes_with_their_correlation_and_beta_difference():
    expression, methylation = paired()
    matched = match(expression, methylation)
    changes = compare_changes(matched)
    opposed = opposed_genes(changes)
    found = opposed.set_index("gene")
    assert found["pattern"].to_dict() == {
        "SYM0": "up and hypo",
        "SYM1": "up and hypo",
        "SYM5": "down and hyper",
    }

    levels = methylation.X.T.groupby(methylation.symbols).mean().T
    betas = (2**methylation.X / (1 + 2**methylation.X)).T.groupby(methylation.symbols).mean().T
    means = betas.groupby(methylation.y).mean()
    correlations = expression.X.set_axis(expression.symbols, axis=1).corrwith(levels)
    np.testing.assert_allclose(found["beta_difference"], (means.loc["A"] - means.loc["B"])[found.index])
    np.testing.assert_allclose(found["correlation"], correlations[found.index].sort_values())
    assert "2 up and hypomethylated and 1 down and hypermethylated" in [*describe(matched, changes)][-1]
    assert changes.set_index("gene").loc["SYM2", ["expression", "methylation"]].tolist() == ["up", "hyper"]

    values = plotted_values(matched, opposed)
    assert values.set_index(["gene", "sample"])["beta"]["SYM5", "s3"] == pytest.approx(betas["SYM5"]["s3"])
    assert values["gene"].unique().tolist() == list(opposed["gene"])


def test_methylation_that_silences_genes_whatever_the_class_opposes_none():
    expression = made_up(genes=1000, shifted=0)
    noise = np.random.default_rng(1).normal(0, 0.3, expression.values.shape)
    methylation = changed(expression, name="cpgs", kind="methylation", values=8 - expression.values + noise)
    changes = compare_changes(matched := match(expression, methylation))
    assert (changes[["p_expression", "p_methylation"]].max(axis=1) < 0.05).sum() > 20
    assert opposed_genes(changes).empty
    assert np.mean(opposed_by_chance(matched) > 0) <= 0.1


@pytest.mark.parametrize("sizes", [(20, 20), (20, 20, 1)])
def test_both_sides_are_mined(sizes):
    rules = mined_rules(match(*paired(sizes)), {"p_value": 1e-4, "max_rules": 20})
    genes = rules["rule"].str.findall(r"SYM(\d+)").explode().astype(int).groupby(rules["kind"]).agg(set)
    assert set() < genes["methylation"] <= {0, 1, 2, 5}
    assert genes["expression"] - genes["methylation"]


def test_the_case_sets_the_direction():
    expression, methylation = paired()
    opposed = opposed_genes(compare_changes(match(changed(expression, case="B"), methylation)))
    assert opposed.set_index("gene").loc["SYM5", ["class", "pattern"]].tolist() == ["B", "up and hypo"]


def test_three_classes_are_each_compared_with_the_rest():
    opposed = opposed_genes(compare_changes(match(*paired((20, 20, 20)))))
    raised = opposed[opposed["pattern"] == "up and hypo"]
    assert raised.set_index("gene")["class"].to_dict() == {"SYM0": "A", "SYM1": "A", "SYM5": "B"}


def test_samples_are_matched_by_patient_and_class_and_replicates_averaged():
    expression, methylation = paired((4, 4))
    expression = changed(expression, groups=texts("abcdabce"))
    methylation = changed(methylation, samples="m" + methylation.samples, groups=texts("abbfcbaa"))
    matched = match(expression, methylation)
    assert (matched.by, list(matched.expression.samples)) == ("patient", ["s0", "s1", "s2", "s4", "s5"])
    rows = [[6, 7], [5], [4], [0], [1, 2]]
    expected = [methylation.values[np.ix_(row, [7, 67])].mean() for row in rows]
    np.testing.assert_allclose(matched.methylation.X["SYM7"], expected)
    pd.testing.assert_series_equal(
        matched.expression.X["SYM7"], expression.X["g7"].iloc[[0, 1, 2, 4, 5]], check_names=False
    )


def test_a_cpg_of_two_genes_counts_for_both():
    expression, methylation = paired()
    matched = match(expression, changed(methylation, symbols=texts(["SYM3 /// SYM4 /// ELSE", *[""] * 119])))
    assert list(matched.expression.genes) == ["SYM3", "SYM4"]
    np.testing.assert_array_equal(matched.methylation.values.T, [methylation.values[::-1, 0]] * 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "expression"}, "cpgs is expression"),
        ({"samples": texts(f"m{at}" for at in range(40))}, "share 0 samples"),
        ({"classes": texts("A" * 20 + "B" * 20)}, "put s0 in different classes: A and B"),
        ({"symbols": texts([""] * 120)}, "share no gene"),
    ],
)
def test_data_sets_that_do_not_match_are_refused(change, message):
    expression, methylation = paired()
    with pytest.raises(InputError, match=message):
        match(expression, changed(methylation, **change))
