"""config/config.yaml holds every default, and the same ones as Python."""

from inspect import signature

import pytest
import yaml

from rulomics import DQB, RulePanel, StatBicRM
from rulomics.biology.enrichment import analyse_enrichment
from rulomics.config import CONFIG, load_defaults
from rulomics.evaluate.comparators import Forest, Lasso, LinearSVM, TopScoringPairs
from rulomics.evaluate.dqb_loocv import loocv_runs
from rulomics.network.networks import analyse_networks
from rulomics.unified.profiles import Options

TAKERS = {
    "panel": RulePanel,
    "statbicrm": StatBicRM,
    "dqb": DQB,
    "svm": LinearSVM,
    "forest": Forest,
    "lasso": Lasso,
    "ktsp": TopScoringPairs,
    "loocv": loocv_runs,
    "network": analyse_networks,
    "unified": Options,
    "enrichment": analyse_enrichment,
}
WORKFLOW_ONLY = {"enabled", "jobs", "gene_sets", "hosts"}
PAPERS_ONLY = {"pearson", "mix", "stop_at_rise", "free_theta1"}


@pytest.mark.parametrize("section", TAKERS)
def test_a_section_has_every_key_with_pythons_default(section):
    defaults, parameters = load_defaults()[section], signature(TAKERS[section]).parameters
    schema = yaml.safe_load((CONFIG / f"schemas/sections/{section}.yaml").read_bytes())
    assert defaults.keys() == schema["properties"].keys() - PAPERS_ONLY
    for key in defaults.keys() - WORKFLOW_ONLY:
        default = parameters[key].default
        assert defaults[key] == (list(default) if isinstance(default, tuple) else default), key
