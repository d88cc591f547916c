import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import made_up

from rulomics.data.validate import as_dataset
from rulomics.errors import InputError
from rulomics.stats.differential import differential_genes, filter_table
from rulomics.stats.selection import NORMAL_TESTS, OTHER_TESTS, TESTS, Selection, select_genes


def awkward(sizes, genes=600):
    """Normal and skewed genes, gaps, a constant gene (100) and an empty one (101)."""
    data = made_up(sizes, genes, shift=1.5)
    values = data.values.copy()
    values[:, 1::2] = np.exp(values[:, 1::2] - 8)
    values[np.random.default_rng(0).random(values.shape) < 0.03] = np.nan
    values[:, 100], values[:, 101] = 0.1, np.nan
    values.flags.writeable = False
    return values, data.labels


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [(20, 14), (3, 3), (12, 10, 12)])
@pytest.mark.parametrize("patients", [None, 0.5, 0.75])
@pytest.mark.parametrize("options", [{}, {"standardise": False, "min_fold": 1.5, "p_value": 0.1}])
def test_fast_selection_equals_the_table(sizes, patients, options):
    values, labels = awkward(sizes)
    groups = patients and np.arange(len(labels)) % int(patients * len(labels))
    options = {"permutations": 100, **options}
    genes = filter_table(as_dataset(values, labels, groups), Selection(**options), seed=3)
    signs = select_genes(values, labels, Selection(**options), groups, seed=3)
    assert genes["selected"].any()
    assert_array_equal(signs.any(axis=0), genes["selected"])
    own = signs[genes["class"], genes.index]
    assert_array_equal(np.array(["", "up", "down"])[own], genes["direction"])


def test_a_gene_is_decided_by_its_own_branch():
    values, labels = awkward((25, 25))
    genes = differential_genes(values, labels)
    tested = genes.dropna(subset="p_t")
    assert tested[[f"p_{test}" for test in TESTS]].notna().all(axis=None)
    assert_array_equal(
        tested["normal"], stats.jarque_bera(values[:, tested.index], axis=0, nan_policy="omit").pvalue >= 0.05
    )
    for normal, tests in ((True, NORMAL_TESTS), (False, OTHER_TESTS)):
        branch = tested[tested["normal"] == normal]
        assert branch["selected"].any()
        assert_array_equal(branch["selected"], (branch[[f"p_{test}" for test in tests]] < 0.05).all(axis=1))
    assert not genes.loc[[100, 101], "selected"].any()


def test_the_least_variable_tenth_is_not_tested():
    data = made_up()
    untested = differential_genes(data.X, data.y)["p_t"].isna()
    assert set(untested[untested].index) == set(data.X.var().nsmallest(20).index)


def test_min_fold_is_on_the_log2_scale():
    data = made_up()
    loose, strict = (differential_genes(data.X, data.y, min_fold=fold) for fold in (1, 4))
    assert 0 < strict["selected"].sum() < loose["selected"].sum()
    assert strict["selected"].equals(loose["selected"] & (loose["log_fold_change"].abs() >= 2))


def test_case_sets_the_sign_and_nothing_else():
    data = made_up()
    first, second = (differential_genes(data.X, data.y, case=case, symbols=data.symbols) for case in "AB")
    assert first.index.name == "gene"
    assert first.loc["g0", ["symbol", "class", "direction"]].tolist() == ["SYM0", "A", "up"]
    assert second.loc["g0", ["class", "direction"]].tolist() == ["B", "down"]
    assert np.allclose(first["log_fold_change"], -second["log_fold_change"])
    pd.testing.assert_frame_equal(first.filter(like="p_"), second.filter(like="p_"))


def test_more_classes_go_one_against_the_rest():
    data = made_up((15, 15, 15), shift=3)
    genes = differential_genes(data.X, data.y, variance_filter=0)
    assert genes["class"].iloc[:30].tolist() == [*"A" * 10, *"B" * 10, *"C" * 10]
    assert_allclose(genes["p_t"].iloc[20:30], stats.ttest_ind(*np.split(data.values[:, 20:30], [30])).pvalue)


def test_inputs_that_could_be_misread_are_refused():
    data = made_up()
    for X, y, words in [
        (data.X, data.y.iloc[::-1], "different orders"),
        (data.X.assign(sex="female"), data.y, "only numbers"),
        (data.X, np.array([1, "B"] * 20, object), "mixes numbers and text"),
    ]:
        with pytest.raises(InputError, match=words):
            differential_genes(X, y)


def test_genes_may_have_names_of_two_parts():
    data = made_up()
    X = data.X.set_axis(pd.MultiIndex.from_arrays([data.genes, data.symbols]), axis=1)
    assert differential_genes(X, data.y).index[0] == ("g0", "SYM0")


def test_three_samples_a_class_can_reach_a_low_q():
    data = made_up((3, 3), shift=15)
    genes = differential_genes(data.X, data.y, variance_filter=0)
    assert_allclose(genes["q_value"], stats.false_discovery_control(genes["p_value"]))
    assert (genes["q_value"].iloc[:20] < 0.05).all()


def test_a_gene_without_noise_is_selected():
    data = made_up((6, 6))
    data.values[:, 50] = 3.3 * data.labels
    genes = differential_genes(data.X, data.y)
    assert genes.loc["g50", "p_t"] == 0
    assert genes.loc["g50", "selected"]


@pytest.mark.filterwarnings("error")
def test_one_gene_and_one_sample_a_class():
    data = made_up((10, 10), genes=1, shifted=1, shift=4)
    assert differential_genes(data.X, data.y)["selected"].all()
    data = made_up((1, 1))
    assert differential_genes(data.X, data.y)["p_value"].isna().all()


def test_settings_of_other_stages_are_ignored():
    assert Selection.from_settings({"p_value": 0.01, "rules": 5}) == Selection(p_value=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": list("AAAA")}, "only one class"),
        ({"y": list("AAB")}, "4 samples"),
        ({"y": ["A", None, "B", "B"]}, "missing for sample 1"),
        ({"X": np.full((4, 3), np.inf)}, "infinite"),
        ({"X": np.ones(4)}, "shape"),
        ({"case": "C"}, "one of A, B"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"symbols": ["x"]}, "symbols has 1"),
        ({"p_value": 5}, "p_value is 5"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        differential_genes(**{"X": np.eye(4), "y": list("AABB")} | change)
