"""What the commands tell the user."""

import os
import sys
from typing import TextIO

from isogl.errors import IsoglError
from isogl.writers.progress import bars_lifted

FAILED = 1
MISUSED = 2


class UsageError(IsoglError):
    """The command line itself is wrong."""


def say(*lines: object) -> None:
    try:
        for line in lines:
            _print(str(line), sys.stdout)
    except OSError as error:
        # Python would try again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise IsoglError(f"standard output: cannot write: {error.strerror}") from error


def complain(problem: object) -> None:
    _print(f"isogl: {' '.join(map(str.strip, str(problem).splitlines()))}", sys.stderr)


def _print(line: str, stream: TextIO | None) -> None:
    """Names in files are anyone's text: what the terminal would obey or lacks is escaped."""
    if stream:
        plain = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        encoding = stream.encoding or "utf-8"
        spellable = plain.encode(encoding, "backslashreplace").decode(encoding)
        with bars_lifted():
            print(spellable, file=stream, flush=True)
