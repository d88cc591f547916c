"""What every script does around its work."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rulomics.errors import InputError

ERROR_PREFIX = "Error: "


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Send log records and warnings to the job's log, and end on bad input with one plain message."""
    log = Path(snakemake.log[0])
    log.write_text("")
    logging.basicConfig(filename=log, level=logging.WARNING, format="%(message)s", encoding="utf-8")
    logging.getLogger("rulomics").setLevel(logging.INFO)
    logging.captureWarnings(True)
    try:
        yield
    except InputError as error:
        logging.error("%s%s", ERROR_PREFIX, error)
        sys.exit(f"{ERROR_PREFIX}{error}")
    except Exception:
        logging.error(traceback.format_exc())
        raise
