"""Checking the options that a caller passes."""

from rulomics.errors import InputError


def check_options(options: object, **demands: tuple[bool, str]) -> None:
    """Each demand, named after an attribute of `options`, is whether it is met and the words for it."""
    for name, (met, demand) in demands.items():
        if not met:
            raise InputError(f"{name} is {getattr(options, name)!r}; it must be {demand}.")
