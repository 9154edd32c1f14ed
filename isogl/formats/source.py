"""Opening input files: safely, with errors that name them, and on record."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from isogl import limits
from isogl.errors import DriverError, IsoglError
from isogl.files import PathLike

_records: ContextVar[tuple[set[Path], ...]] = ContextVar("records", default=())


@contextmanager
def recording() -> Iterator[set[Path]]:
    """Collects the absolute path of every file that the block reads, or tries to. It nests."""
    paths: set[Path] = set()
    token = _records.set((*_records.get(), paths))
    try:
        yield paths
    finally:
        _records.reset(token)


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the file's name before the block's errors, unless it is there already."""
    try:
        yield
    except DriverError:
        raise
    except IsoglError as error:
        if str(error).startswith(f"{os.fspath(path)}:"):
            raise
        raise IsoglError(f"{os.fspath(path)}: {error}") from error
    except MemoryError:
        raise IsoglError(f"{os.fspath(path)}: there is not enough memory") from None


@contextmanager
def opened(path: PathLike, limit: int = limits.FILE_BYTES) -> Iterator[BinaryIO]:
    """A regular file of at most `limit` bytes. Errors in the block name it."""
    with naming(path):
        if "\0" in os.fspath(path):
            raise IsoglError("a file's name cannot hold a null character")
        try:
            for paths in _records.get():
                paths.add(Path(path).absolute())
            # Checked before opening, which on a pipe would wait for ever.
            status = Path(path).stat()
            if not stat.S_ISREG(status.st_mode):
                kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
                raise IsoglError(f"this is {kind}, not a file")
            limits.check_limit("bytes", status.st_size, limit)
            with Path(path).open("rb") as file:
                yield file
        except (OSError, UnicodeEncodeError) as error:
            raise IsoglError(f"cannot read: {getattr(error, 'strerror', None) or error}") from error


def beside(document: Path, reference: str) -> Path:
    """The file that a document refers to, perhaps as Windows spells it."""
    return document.parent / reference.replace("\\", "/")


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """The whole of a file, as `opened` allows it."""
    with opened(path, limit) as file:
        return file.read(os.fstat(file.fileno()).st_size)
