"""Playing the animated tiles of a scene's maps."""

from bisect import bisect_right

from isogl.errors import IsoglError
from isogl.scene.scene import Scene
from isogl.shapes.backdrop import Backdrop
from isogl.shapes.tilemap import TileMap

_STEADY = [0.0, 0.05], 0.1
"""Frame times for a map whose rhythms take too long to come round together to be listed."""
_RECOUNT_SECONDS = 1.0
"""An edited map is searched for animated tiles no more often than this."""


class _Loop:
    """The rhythm of one map."""

    def __init__(self, tile_map: TileMap) -> None:
        self.shape: Backdrop = tile_map
        """The map as it was when searched, but for its time."""
        self.now = self.shown = self.counted_at = tile_map.time
        self._starts, self.length = [0.0], 0.0
        self.count(tile_map)

    def count(self, tile_map: TileMap) -> None:
        self.shape, self.counted_at = tile_map, self.now
        if any(tile.frames for tile in tile_map.tileset):
            try:
                self._starts, self.length = tile_map.frame_times()
            except IsoglError:
                self._starts, self.length = _STEADY

    @property
    def is_due(self) -> bool:
        return bool(self.length) and self._frame_at(self.now) != self._frame_at(self.shown)

    def _frame_at(self, seconds: float) -> tuple[float, int]:
        laps, rest = divmod(seconds, self.length)
        return laps, bisect_right(self._starts, rest)


class TileClock:
    """Sets each map's `time` when its picture changes, until someone else sets it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._loops: dict[int, _Loop] = {}
        self._given_up: set[int] = set()
        self.advance(0, may_show=False)

    @property
    def is_running(self) -> bool:
        return any(loop.length for loop in self._loops.values())

    @property
    def shown(self) -> float | None:
        """The time of the first map that plays, if any does."""
        return next((loop.shown for loop in self._loops.values() if loop.length), None)

    def advance(self, seconds: float, may_show: bool = True) -> None:
        """may_show: whether the scene may be changed now. Time passes either way."""
        maps, before, self._loops = self._scene.backdrops, self._loops, {}
        for id, shape in list(maps.items()):
            if id in self._given_up or not isinstance(shape, TileMap):
                continue
            loop = before.get(id) or _Loop(shape)
            if shape.time != loop.shown:
                self._given_up.add(id)
                continue
            self._loops[id] = loop
            loop.now += seconds
            if shape is not loop.shape and loop.now > loop.counted_at + _RECOUNT_SECONDS:
                loop.count(shape)
            if may_show and loop.is_due:
                self._scene.update(id, time=loop.now)
                loop.shown = loop.now
                if shape is loop.shape:
                    loop.shape = maps[id]
