"""The error that users can fix, and raising it for a bad option."""

import logging

#: Takes a warning when a host's failure leaves a result incomplete. The workflow then runs the job again.
OUTAGES = logging.getLogger("rulomics.outages")


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the remedy, and is shown as it is."""


def check_options(options: object, **checks: tuple[bool, str]) -> None:
    """Each check is named after an attribute of `options`: whether its value is valid, and what would be."""
    for name, (valid, requirement) in checks.items():
        if not valid:
            raise InputError(f"{name} is {getattr(options, name)!r}; it must be {requirement}.")
