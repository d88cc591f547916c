from functools import cache

import pytest
from support import MIRROR

from rulomics.config import load_defaults
from rulomics.papers.catalogue import PAPERS
from rulomics.reading.read import build_dataset


@pytest.fixture(scope="session")
def raw():
    """Reads one of the paper's data sets, untransformed."""
    config = load_defaults() | {"mirror": str(MIRROR)}
    specs = PAPERS["dqb"].specs(config, str)
    return cache(lambda name: build_dataset(specs[name] | {"transform": "none", "cache": None}))
