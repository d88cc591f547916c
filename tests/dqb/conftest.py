from functools import cache

import pytest
from support import MIRROR

from rulomics.config import load_spec
from rulomics.reading.read import build_dataset


@pytest.fixture(scope="session")
def raw():
    """Reads one of the paper's data sets, untransformed."""
    return cache(lambda name: build_dataset(load_spec(name, {"mirror": str(MIRROR)}) | {"transform": "none"}))
