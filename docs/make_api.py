"""Write api.md from the docstrings of the public names: `python docs/make_api.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rulomics
from rulomics.rules.estimator import RuleClassifier
from rulomics.rules.frozen import FrozenModel

_HEAD = """# API reference

Generated from the docstrings by `python docs/make_api.py`. `help()` also shows examples and every attribute.
[From Python](python.md) is the introduction.
"""
#: The methods that users call.
_METHODS = {
    rulomics.Dataset: ("from_frames", "from_anndata", "load"),
    rulomics.Results: ("save",),
    rulomics.Evaluation: ("summary", "predictions"),
    RuleClassifier: ("fit", "predict", "predict_proba", "save"),
    FrozenModel: ("predict", "recalibrate", "export"),
}


def _call(name: str, thing: Any) -> str:
    if thing in (rulomics.Dataset, rulomics.Results, rulomics.InputError, RuleClassifier, FrozenModel):
        return name
    signature = inspect.signature(thing)
    bare = [
        each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
    ]
    return name + str(signature.replace(parameters=bare, return_annotation=signature.empty))


def _entry(name: str, thing: Any, level: str) -> Iterator[str]:
    """The call, the docstring's first paragraph, and its parameters."""
    text = inspect.getdoc(thing) or ""
    yield f"{level} {name}\n"
    if (call := _call(name, thing)) != name:
        yield f"`{call}`\n"
    yield text.partition("\n\n")[0] + "\n"
    if section := re.search(r"^Parameters\n-+\n(.*?)(?:\n\n\w+\n-+\n|\Z)", text, re.MULTILINE | re.DOTALL):
        for names, meaning in re.findall(r"^(\S.*?)(?: : .*)?\n((?: .*\n?)+)", section[1], re.MULTILINE):
            yield textwrap.fill(f"- `{names}`: {' '.join(meaning.split())}", 120, subsequent_indent="  ")
        yield ""


def reference() -> str:
    things = {name: getattr(rulomics, name) for name in sorted(rulomics.__all__, key=str.lower)}
    lines = [_HEAD]
    for name, thing in (things | {"RuleClassifier": RuleClassifier, "FrozenModel": FrozenModel}).items():
        lines += _entry(name, thing, "##")
        for method in _METHODS.get(thing, ()):
            lines += _entry(f"{name}.{method}", getattr(thing, method), "###")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(reference(), encoding="utf-8")
