"""What every rule's script runs in: a log, and errors that a user can act on."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from neighborwood.base.errors import InputError

# Failed jobs leave their message here, so that the run can end with it.
FAULTS = Path(".snakemake/faults")


@contextmanager
def reporting(snakemake: Any) -> Iterator[None]:
    """Our own progress goes to the terminal and the log; that of libraries to the log alone."""
    subject = " ".join(snakemake.wildcards) or snakemake.rule
    try:
        logging.basicConfig(
            filename=snakemake.log[0],
            filemode="w",
            encoding="utf-8",
            level=logging.WARNING,
            format="%(asctime)s %(message)s",
        )
        logging.captureWarnings(True)
        terminal = logging.StreamHandler()
        terminal.setFormatter(logging.Formatter("%(job)s: %(message)s", defaults={"job": subject}))
        logging.getLogger("neighborwood").addHandler(terminal)
        logging.getLogger("neighborwood").setLevel(logging.INFO)
        yield
    except (InputError, OSError, MemoryError) as error:
        message = f"Error in {subject}: {str(error) or 'out of memory'}"
        logging.raiseExceptions = False
        logging.error(message, exc_info=not isinstance(error, InputError))
        with suppress(OSError):  # The disk may be full.
            FAULTS.mkdir(parents=True, exist_ok=True)
            (FAULTS / uuid4().hex).write_text(message, "utf-8")
        sys.exit(message)
    except Exception:
        logging.exception("Failed")
        raise
