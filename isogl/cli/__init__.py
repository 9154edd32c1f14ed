"""The command line. Each command is a module with a `run(args) -> exit status`."""

import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from isogl.cli.messages import FAILED, MISUSED, UsageError, complain
from isogl.errors import IsoglError

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A failure is one line on stderr."""
    # Being terminated then unwinds as Ctrl-C does, and leaves no half-written file behind.
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except IsoglError as error:
        complain(error)
        return MISUSED if isinstance(error, UsageError) else FAILED
    except MemoryError:
        complain("there is not enough memory")
        return FAILED
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    finally:
        signal.signal(signal.SIGTERM, on_terminate)


def _run(argv: Sequence[str]) -> int:
    from isogl.cli.arguments import parse

    args = parse(argv)
    return import_module(f"isogl.cli.{args.command}").run(args)
