"""The view of a scene through a window, and its moves."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from isogl.errors import IsoglError
from isogl.scene import framing
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.viewer.events import Point

_ZOOM_SECONDS, _TURN_SECONDS = 0.16, 0.36
_FARTHEST = 1 / 4
"""Zooming out stops at this share of the size that fits."""
_NEAREST_TILE, _NEAREST = 4096, 64
"""Zooming in stops at that tile width, or at so many times the size that fits if that is more."""


class OneSidedError(IsoglError):
    """A turn was asked of a scene that holds a tile map."""

    def __init__(self) -> None:
        super().__init__("a tile map is painted for one side and cannot be turned")


class _Framing(Enum):
    """How the view came about, which settles what a resize does to it."""

    FITTED = auto()
    TOLD = auto()
    FLOWN = auto()


@dataclass
class _Glide:
    """An eased move, during which a world point crosses the screen in a straight line."""

    start: Projection
    goal: Projection
    anchor: Array
    seconds: float
    elapsed: float = 0.0

    def now(self) -> Projection:
        start, goal = self.start, self.goal
        share = 1 - (1 - self.elapsed / self.seconds) ** 3
        if start.lens == goal.lens:
            return goal.panned(*np.round(np.subtract(start.origin, goal.origin) * (1 - share)))
        tile_w, tile_h, z_scale = (
            old * (new / old) ** share
            for old, new in zip(start.lens[:3], goal.lens[:3], strict=True)
        )
        yaw = start.yaw + (goal.yaw - start.yaw) * share
        lens = Projection((0, 0), tile_w, tile_h, z_scale, yaw, goal.cut)
        screen = start.project(self.anchor) * (1 - share) + goal.project(self.anchor) * share
        return lens.panned(*(screen - lens.project(self.anchor)))


class Camera:
    """Holds the projection. Pans are by whole pixels, which cost next to nothing to draw."""

    def __init__(self, scene: Scene, size: Size, projection: Projection, margin: int = 0) -> None:
        self.scene, self.size, self.margin = scene, size, margin
        self._glide: _Glide | None = None
        self._pivot: tuple[Array, Point] | None = None
        self._unspent = np.zeros(2)
        self.jump(projection)

    @property
    def goal(self) -> Projection:
        """Where the camera will come to rest."""
        return self._glide.goal if self._glide else self.projection

    @property
    def is_gliding(self) -> bool:
        return self._glide is not None

    @property
    def centre(self) -> Point:
        return self.size[0] / 2, self.size[1] / 2

    def jump(self, projection: Projection) -> None:
        """Take exactly this view, at once."""
        if projection.yaw % 360:
            self._refuse_map()
        self.projection = projection
        self._glide, self._pivot, self._framing = None, None, _Framing.TOLD

    def advance(self, seconds: float) -> None:
        if glide := self._glide:
            glide.elapsed += seconds
            if glide.elapsed < glide.seconds:
                self.projection = glide.now()
            else:
                self._land()

    def resize(self, size: Size) -> None:
        (x, y), self.size = self.centre, size
        if self._framing is _Framing.FITTED:
            self.fit(at_once=True)
        elif self._framing is _Framing.FLOWN:
            self.pan(self.centre[0] - x, self.centre[1] - y)

    def pan(self, x: float, y: float) -> None:
        """Move the picture right and down. Fractions of a pixel are saved up."""
        wanted = self._unspent + np.array([x, y])
        shift = np.round(wanted)
        self._unspent = wanted - shift
        if shift.any():
            self.projection = self.projection.panned(*shift)
            if glide := self._glide:
                glide.start, glide.goal = glide.start.panned(*shift), glide.goal.panned(*shift)
            self._pivot, self._framing = None, _Framing.FLOWN

    def look_at(self, point: Array) -> None:
        self.pan(*(self.centre - self.projection.project(point)))

    def zoom(self, factor: float, about: Point) -> None:
        goal = self.goal
        fitted = goal.fit(self.scene.bounds, self.size).tile_w
        least = min(fitted * _FARTHEST, goal.tile_w, Projection.tile_w)
        most = max(fitted * _NEAREST, goal.tile_w, _NEAREST_TILE)
        # Rounded, so that as many notches out as in give the same tile again.
        tile_w = float(f"{min(max(goal.tile_w * factor, least), most):.13g}")
        tile_w = round(tile_w) if math.isclose(tile_w, round(tile_w)) else tile_w
        self._glide_to(goal.with_tile(tile_w, about), goal.unproject(about), _ZOOM_SECONDS)

    def fit(self, at_once: bool = False) -> None:
        goal = framing.fit(self.scene, self.size, self.goal, self.margin)
        self._glide_to(goal, self.scene.bounds.mean(0), _TURN_SECONDS)
        self._framing = _Framing.FITTED
        if at_once:
            self._land()

    def snap(self) -> None:
        """Go to the nearest view whose edges step evenly: 2:1, or a map's art at a whole zoom."""
        goal, (point, screen) = self.goal, self._pivot or self._find_pivot()
        if self.scene.backdrops:
            art = next(iter(self.scene.backdrops.values())).tile_w
            exact = goal.with_tile(art * max(round(goal.tile_w / art), 1))
        else:
            tile_w = 4 * max(round(goal.tile_w / 4), 1)
            z_scale = max(round(goal.z_scale / goal.tile_w * tile_w), 1)
            exact = Projection((0, 0), tile_w, tile_w / 2, z_scale, 90 * round(goal.yaw / 90))
        exact = exact.replace(origin=(0, 0), cut=goal.cut).looking_at(point, screen)
        self._glide_to(exact, point, _TURN_SECONDS)

    def turn_quarter(self, way: int) -> None:
        """Ease to the next multiple of 90 degrees: clockwise for 1, and the other way for -1."""
        pivot = self._turning_pivot()
        yaw = way * 90 * (math.floor(way * self.goal.yaw / 90) + 1)
        self._glide_to(self.goal.replace(yaw=yaw).looking_at(*pivot), pivot[0], _TURN_SECONDS)
        self._pivot = pivot

    def turn(self, degrees: float) -> None:
        pivot = self._turning_pivot()
        turned = self.goal.replace(yaw=(self.goal.yaw + degrees) % 360)
        self.jump(turned.looking_at(*pivot))
        self._pivot, self._framing = pivot, _Framing.FLOWN

    def move_cut(self, levels: int) -> None:
        """Raise or lower the cutaway. Above the scene's top there is none."""
        low, high = self.scene.bounds[:, 2].tolist()
        step = _level_height(high - low)
        now = high if self.goal.cut is None else min(self.goal.cut, high)
        level = (math.floor if levels > 0 else math.ceil)(now / step) + levels
        height = max(level, math.floor(low / step) + 1) * step
        cut = height if height < high else None
        self.projection = self.projection.replace(cut=cut)
        if self._glide:
            self._glide.goal = self._glide.goal.replace(cut=cut)

    def _glide_to(self, goal: Projection, anchor: Array, seconds: float) -> None:
        self._glide = _Glide(self.projection, goal, anchor, seconds)
        self._pivot, self._framing = None, _Framing.FLOWN

    def _land(self) -> None:
        self.projection, self._glide = self.goal.replace(yaw=self.goal.yaw % 360), None

    def _refuse_map(self) -> None:
        if self.scene.backdrops:
            raise OneSidedError

    def _turning_pivot(self) -> tuple[Array, Point]:
        """One pivot serves a run of turns, so that a turn back undoes a turn."""
        self._refuse_map()
        return self._pivot or self._find_pivot()

    def _find_pivot(self) -> tuple[Array, Point]:
        """The point in view, and its place on the screen: the scene's middle if that is centred."""
        goal, point = self.goal, self.scene.bounds.mean(0)
        if math.dist(goal.project(point), self.centre) > 1:
            hit = self.scene.pick(self.centre, goal)
            point = np.array(hit.point) if hit else goal.unproject(self.centre, point[2])
        return point, tuple(goal.project(point))


def _level_height(depth: float) -> float:
    """One unit, or else the power of two that gives a scene of that depth 2 to 256 levels."""
    if depth > 256:
        return 2.0 ** math.ceil(math.log2(depth / 256))
    return 2.0 ** math.floor(math.log2(depth / 8)) if 1e-9 < depth < 2 else 1.0
