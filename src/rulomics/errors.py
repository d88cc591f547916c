"""The error that users can fix, and raising it for a bad option."""


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the remedy, and is shown as it is."""


def check_options(options: object, **demands: tuple[bool, str]) -> None:
    """Each demand, named after an attribute of `options`, is whether it is met and the words for it."""
    for name, (met, demand) in demands.items():
        if not met:
            raise InputError(f"{name} is {getattr(options, name)!r}; it must be {demand}.")
