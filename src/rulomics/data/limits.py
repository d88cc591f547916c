"""The largest matrix that is read."""

from rulomics.errors import InputError

MOST_GENES = 2_000_000
MOST_SAMPLES = 20_000
MOST_VALUES = 2_000_000_000


def check_size(source: object, *, genes: int, samples: int) -> None:
    """Stop as soon as the part read so far is past a limit."""
    sizes = [(genes, MOST_GENES, "genes"), (samples, MOST_SAMPLES, "samples")]
    for count, most, what in [*sizes, (genes * samples, MOST_VALUES, "values")]:
        if count > most:
            raise InputError(
                f"{source} has more than {most:,} {what}, which is the limit. Filter it first, without "
                "using the classes. If its samples are in rows, a sample sheet's ids will show that."
            )
