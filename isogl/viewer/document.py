"""A scene's file: loaded in the background, and again whenever it is saved."""

import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread
from typing import Any, TypeAlias

from isogl.files import PathLike
from isogl.formats.load import load
from isogl.formats.source import recording
from isogl.scene.scene import Scene
from isogl.viewer.tile_clock import TileClock

_WATCH_SECONDS = 0.15

_Stamps: TypeAlias = dict[Path, tuple[int, ...] | None]


@dataclass
class Loaded:
    """A scene with all that a first frame would otherwise stall on."""

    scene: Scene
    clock: TileClock = field(init=False)

    def __post_init__(self) -> None:
        table = self.scene.table
        table.index.build(table.box[: len(table)])
        self.scene.bounds  # noqa: B018 - cached from now on
        self.clock = TileClock(self.scene)


class Document:
    """Starts loading at once. Call `poll` often."""

    def __init__(self, path: PathLike, options: dict[str, Any]) -> None:
        self.path, self.options = Path(path).absolute(), options
        self._read: _Stamps = _stamps({self.path})
        """The files as they were when last read."""
        self._seen, self._looked_at = self._read, time.monotonic()
        self._job: Future[Loaded] | None = None
        self._start(path)

    @property
    def loading_seconds(self) -> float | None:
        """How long a load has been going on, or None if none is."""
        return time.monotonic() - self._looked_at if self._job else None

    def poll(self) -> Loaded | None:
        """The scene if a load has just ended, whose error is raised if it failed."""
        if job := self._job:
            if job.done():
                self._job = None
                return job.result()
        elif time.monotonic() > self._looked_at + _WATCH_SECONDS:
            before, self._seen = self._seen, _stamps(set(self._read))
            self._looked_at = time.monotonic()
            # A file that differs from one look to the next is still being written.
            if self._read != self._seen == before:
                self._read = self._seen
                self._start(self.path)
        return None

    def _start(self, path: PathLike) -> None:
        self._job = Future()
        # An executor's thread would keep the program alive after its window has closed.
        Thread(target=self._load, args=(path, self._job), daemon=True).start()

    def _load(self, path: PathLike, job: Future[Loaded]) -> None:
        with recording() as paths:
            try:
                try:
                    loaded = Loaded(load(path, **self.options))
                finally:
                    self._read = _stamps(paths) | self._read
            except Exception as error:  # noqa: BLE001 - `poll` raises it
                job.set_exception(error)
            else:
                job.set_result(loaded)


def _stamps(paths: set[Path]) -> _Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
