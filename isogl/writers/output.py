"""The arguments that exporters share, and files that must change together."""

import operator
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from reprlib import repr as brief
from typing import Any, BinaryIO, TypeAlias

from isogl.errors import IsoglError
from isogl.files import PathLike, replacing
from isogl.writers.interrupts import interrupts_deferred

Writer: TypeAlias = Callable[[BinaryIO], object]


def as_path(path: PathLike) -> Path:
    with suppress(TypeError, UnicodeEncodeError):
        if (name := os.fsencode(path)) and b"\0" not in name:
            return Path(path)
    raise IsoglError(f"the output must be a path, not {brief(path)}")


def as_count(value: Any, name: str, most: int) -> int:
    if not hasattr(value, "__index__") or not 1 <= operator.index(value) <= most:
        raise IsoglError(f"{name} is {brief(value)}; it must be whole, from 1 to {most:,}")
    return operator.index(value)


def suffix_of(path: Path, known: Collection[str], what: str) -> str:
    """The suffix in lower case, which must be a known one. `what` is a plural noun."""
    if path.suffix.lower() not in known:
        problem = f"cannot write {path.suffix}" if path.suffix else "the name has no suffix"
        raise IsoglError(f"{path}: {problem}; isogl writes {what} as {', '.join(known)}")
    return path.suffix.lower()


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Reports the system's refusals in the block as errors about `path`."""
    try:
        yield
    except OSError as error:
        raise IsoglError(f"{path}: cannot write: {error.strerror or error}") from error


def make_folder(folder: Path) -> None:
    with changing(folder):
        if folder.exists() and not folder.is_dir():
            raise IsoglError(f"{folder}: cannot write: this is a file, not a folder")
        folder.mkdir(parents=True, exist_ok=True)


def write_together(files: Mapping[Path, Writer]) -> None:
    """Write all of the files or none: no earlier one is replaced until every new one is whole."""
    with ExitStack() as drafts:
        for path, write in files.items():
            file = drafts.enter_context(replacing(path))
            write(file)
            file.flush()
        with interrupts_deferred():
            drafts.close()
