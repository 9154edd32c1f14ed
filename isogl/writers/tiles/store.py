"""The folder of a zoomable map, and the journal that tells which of its files are ours.

The journal's first line is the fingerprint of the export. Each other line is a JSON list of a
job and its tiles, and is written before them: so no tile of ours is ever missing from the
journal, and a job is done when all of its tiles exist.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from isogl.errors import IsoglError
from isogl.files import replacing
from isogl.formats.source import read_bytes
from isogl.shapes.images import as_pixels
from isogl.space.arrays import Array
from isogl.writers.output import changing, make_folder
from isogl.writers.tiles.page import LIBRARY, PAGE
from isogl.writers.tiles.pyramid import Tile

JOURNAL = "isogl-tiles.log"


class TileStore:
    """Nothing in the folder changes until there is a first result to keep."""

    def __init__(self, folder: Path, fingerprint: str) -> None:
        self._folder = folder
        self._journal = folder / JOURNAL
        self._fingerprint = fingerprint.encode()
        self._jobs: dict[Tile, list[Tile]] = {}
        self._is_begun = False
        with changing(folder):
            if self._journal.exists():
                self._read_journal()
            elif folder.exists():
                for path in folder.iterdir():
                    if path.name in (PAGE, LIBRARY) or path.name.isdecimal():
                        raise _foreign(path)

    def files(self) -> Iterator[Path]:
        """Those that may be replaced or deleted."""
        yield self._folder / PAGE
        for tiles in self._jobs.values():
            yield from map(self._path, tiles)

    def is_done(self, job: Tile) -> bool:
        if not (self._is_begun and job in self._jobs):
            return False
        return all(self._path(tile).exists() for tile in self._jobs[job])

    def read(self, tile: Tile) -> Array | None:
        """The pixels of a finished job's own tile, or None if it is empty."""
        return as_pixels(self._path(tile), "tile") if tile in self._jobs.get(tile, ()) else None

    def add(self, job: Tile, tiles: dict[Tile, bytes]) -> None:
        """Keep the PNGs that a job has made."""
        self.begin()
        for tile in tiles.keys() - self._jobs.get(job, ()):
            if os.path.lexists(self._path(tile)):
                raise _foreign(self._path(tile))
        with changing(self._journal), self._journal.open("ab") as journal:
            journal.write(b"\n" + msgspec.json.encode([job, *tiles]))
        self._jobs[job] = list(tiles)
        for tile, png in tiles.items():
            if not (path := self._path(tile)).exists():
                make_folder(path.parent)
                with replacing(path) as file:
                    file.write(png)

    def begin(self) -> None:
        """Delete the tiles of any other export, and claim the folder for this one."""
        if self._is_begun:
            return
        make_folder(self._folder)
        stale = [self._path(tile) for tiles in self._jobs.values() for tile in tiles]
        for path in [*stale, self._folder / PAGE]:
            with changing(path):
                path.unlink(missing_ok=True)
        columns = {path.parent for path in stale}
        for folder in [*columns, *{column.parent for column in columns}]:
            with suppress(OSError):  # it holds a file of the user's
                folder.rmdir()
        with replacing(self._journal) as journal:
            journal.write(self._fingerprint)
        self._jobs, self._is_begun = {}, True

    def _read_journal(self) -> None:
        fingerprint, *lines = read_bytes(self._journal).split(b"\n")
        self._is_begun = fingerprint == self._fingerprint
        for line in lines:
            with suppress(ValueError):  # a line that was cut short; none of its tiles was written
                job, *tiles = msgspec.json.decode(line, type=list[Tile])
                self._jobs[job] = tiles

    def _path(self, tile: Tile) -> Path:
        return self._folder / f"{tile.z}/{tile.x}/{tile.y}.png"


def _foreign(path: Path) -> IsoglError:
    return IsoglError(f"{path}: isogl did not write this, so it stays; choose another folder")
