"""Playing the animated tiles of a scene's maps."""

from bisect import bisect_right
from dataclasses import dataclass

from isogl.scene.scene import Scene
from isogl.shapes.tilemap import TileMap


@dataclass
class _Loop:
    starts: list[float]
    length: float
    now: float
    shown: float
    """The time that the map was last given."""

    def frame_at(self, seconds: float) -> int:
        return bisect_right(self.starts, seconds % self.length)


class TileClock:
    """Sets each map's `time` when its picture changes, until someone else sets it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._loops: dict[int, _Loop] = {}
        for id, shape in scene.backdrops.items():
            if isinstance(shape, TileMap):
                starts, length = shape.frame_times()
                if length:
                    self._loops[id] = _Loop(starts, length, shape.time, shape.time)

    @property
    def is_running(self) -> bool:
        return bool(self._loops)

    def advance(self, seconds: float) -> None:
        for id, loop in list(self._loops.items()):
            loop.now += seconds
            if getattr(self._scene.backdrops.get(id), "time", None) != loop.shown:
                del self._loops[id]
            elif loop.frame_at(loop.now) != loop.frame_at(loop.shown):
                loop.shown = loop.now
                self._scene.update(id, time=loop.now)
