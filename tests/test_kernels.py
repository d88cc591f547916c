"""numba's cache must be renewed by any edit that a kernel can see, and by no other."""

import shutil

import pytest

from rulomics.kernels import cache_key

MODULES = ["__init__", "limits", "other", "sub/__init__", "sub/helper"]


def edits_noticed(folder, statement):
    """The modules whose edit changes the key of a file that holds `statement`."""
    package = folder / "before" / "shop"
    (package / "sub").mkdir(parents=True)
    for module in MODULES:
        (package / f"{module}.py").write_text("SIZE = 1\n")
    (package / "sub/helper.py").write_text("from shop.limits import SIZE\n")
    (package / "sub/kernel.py").write_text(statement)
    noticed = []
    for at, module in enumerate(MODULES):
        edited = shutil.copytree(package, folder / str(at) / "shop")
        with (edited / f"{module}.py").open("a") as file:
            file.write("SIZE = 2\n")
        if cache_key(edited / "sub/kernel.py", edited) != cache_key(package / "sub/kernel.py", package):
            noticed.append(module)
    return noticed


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("import numpy\nfrom numpy import pi\n# from shop.limits import SIZE", []),
        ("from shop.limits import SIZE", ["limits"]),
        ("from shop.limits import *", ["limits"]),
        ("from shop import limits as bounds", ["limits"]),
        ("def f():\n    x = 1; from shop.limits \\\n import SIZE", ["limits"]),
        ("from ..limits import SIZE", ["limits"]),
        ("from . import helper", ["limits", "sub/helper"]),
        ("from shop.sub.helper import SIZE", ["limits", "sub/helper"]),
        ("from shop.sub import SIZE", ["limits", "sub/__init__", "sub/helper"]),
        ("from shop import SIZE", MODULES),
        ("import os, shop.limits", MODULES),
    ],
)
def test_the_key_follows_every_kind_of_import(tmp_path, statement, expected):
    assert edits_noticed(tmp_path, statement) == expected
