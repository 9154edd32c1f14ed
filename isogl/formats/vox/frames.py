"""A .vox file as a sequence of scenes."""

from collections.abc import Sequence
from numbers import Integral
from reprlib import repr as brief
from typing import overload

from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.source import naming, read_bytes, recording
from isogl.formats.vox.chunks import parse
from isogl.formats.vox.flatten import flatten
from isogl.formats.vox.graph import placements, timeline
from isogl.scene.scene import Scene
from isogl.shapes.voxels import Voxels


class Frames(Sequence[Scene]):
    """The frames of a file. Each is flattened when it is asked for, and is the caller's own."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        with naming(path), recording() as self._sources:
            self._document = parse(read_bytes(path))
            self._times = timeline(self._document)

    def __len__(self) -> int:
        return len(self._times)

    @overload
    def __getitem__(self, frame: int) -> Scene: ...
    @overload
    def __getitem__(self, frame: slice) -> list[Scene]: ...
    def __getitem__(self, frame: int | slice) -> Scene | list[Scene]:
        if isinstance(frame, slice):
            return [self[number] for number in range(len(self))[frame]]
        document = self._document
        with naming(self._path):
            placed = placements(document, self._times[frame])
            # Of instances that overlap, newer versions of MagicaVoxel show the first.
            grids = flatten(document.models, placed[::-1] if document.version >= 200 else placed)
            scene = Scene(Voxels(grid, document.palette, corner) for grid, corner in grids)
        scene.sources = frozenset(self._sources)
        return scene


def vox_frames(path: PathLike) -> Sequence[Scene]:
    """Every frame from the first keyframe to the last, or each model of a file without a graph."""
    return Frames(path)


def read_vox(path: PathLike, frame: int = 0) -> Scene:
    """One frame of a MagicaVoxel file."""
    frames = Frames(path)
    if not (isinstance(frame, Integral) and 0 <= frame < len(frames)):
        last = len(frames) - 1
        raise IsoglError(f"{path}: there is no frame {brief(frame)}; it has frames 0 to {last}")
    return frames[frame]
