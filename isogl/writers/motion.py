"""The poses through which a scene moves: its own animation, or a callback's."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from isogl.errors import IsoglError
from isogl.formats.load import load
from isogl.scene.scene import Scene
from isogl.shapes.tilemap import TileMap
from isogl.space.arrays import as_float
from isogl.writers.subject import Subject

MOST_FRAMES = 10_000
"""Frames of an animation, and cells of a sheet."""
FPS = 12.5
"""The rate where nothing else sets one; its 80 ms are exact in every format."""


class Motion(NamedTuple):
    """A loop of poses."""

    poses: int
    pose: Callable[[int], Scene]
    """The scene in a pose, by number. It holds only until the next call."""
    timing: Sequence[float] = ()
    """The seconds that each pose lasts, where the source tells."""

    def recorded(self) -> "Motion":
        """The motion played once and kept, so that its poses can be had again."""
        kept = [self.pose(number).shapes() for number in range(self.poses)]
        return self._replace(pose=lambda number: Scene(kept[number]))

    def milliseconds(self, frames: int, fps: float | None) -> list[int]:
        """How long each frame lasts, rounded so that the errors do not add up."""
        if fps is not None and not 0.1 <= as_float(fps, "fps") <= 1000:
            raise IsoglError(f"fps is {fps:g}; it must be from 0.1 to 1000")
        seconds = self.timing if self.timing and fps is None else [1 / (fps or FPS)]
        ends = np.round(np.cumsum(np.resize(seconds, frames)) * 1000).astype(int)
        return np.diff(ends, prepend=0).clip(min=1).tolist()


def own_motion(subject: Subject) -> Motion:
    """The frames of a .vox file or of a map's animated tiles; else the scene as one pose."""
    if subject.path and subject.path.suffix.lower() == ".vox":
        from isogl.formats.vox import vox_frames

        frames = vox_frames(subject.path)
        if len(frames) > 1:
            return Motion(len(frames), lru_cache(maxsize=32)(frames.__getitem__))
    return _map_motion(subject.scene) or Motion(1, lambda _: subject.scene)


def called_motion(scene: Scene, on_frame: Callable[[int], Any], frames: int) -> Motion:
    """The poses of a callback that changes `scene`, or returns something else to show."""
    if not callable(on_frame):
        raise IsoglError(f"on_frame must be a function, not {brief(on_frame)}")

    def pose(number: int) -> Scene:
        shown = on_frame(number)
        # `lambda number: scene.add(...)` returns an id.
        return scene if shown is None or isinstance(shown, int) else load(shown)

    return Motion(frames, pose)


def _map_motion(scene: Scene) -> Motion | None:
    """One loop of the map whose loop is longest, with a pose wherever any map changes."""
    loops = {id: shape.frame_times() for id, shape in scene.items() if isinstance(shape, TileMap)}
    period = max((length for _, length in loops.values()), default=0)
    if not period:
        return None
    repeated = [
        np.add.outer(np.arange(min(period / length, MOST_FRAMES)) * length, starts).ravel()
        for starts, length in loops.values()
        if length
    ]
    starts = np.unique(np.concatenate(repeated).round(6))
    starts = starts[starts < round(period, 6)]
    timing = np.diff(starts, append=period)
    moving = copy(scene)

    def pose(number: int) -> Scene:
        for id in loops:
            moving.update(id, time=starts[number] + timing[number] / 2)
        return moving

    return Motion(len(starts), pose, timing.tolist())
