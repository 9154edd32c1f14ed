"""The isometric projection."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.space.arrays import Array, Size, as_float, as_numbers, as_points, as_size
from isogl.space.boxes import Rect
from isogl.space.view import View

_SMALLEST_SCALE, _LARGEST_SCALE = 1e-12, 1e12


@dataclass(frozen=True)
class Projection:
    """A view of the world: +X runs right and down the screen, +Y left and down, +Z up.

    origin: the screen point, in pixels from the top left, of the world's origin.
    tile_w, tile_h: the size in pixels of one tile's diamond.
    z_scale: the pixels that one unit of height rises.
    yaw: degrees by which the world is turned about Z.
    cut: a height above which all is hidden, or None.

    >>> Projection().project((1, 0, 0)).tolist()
    [32.0, 16.0]
    """

    origin: tuple[float, float] = (0, 0)
    tile_w: float = 64
    tile_h: float = 32
    z_scale: float = 32
    yaw: float = 0
    cut: float | None = None

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "origin": _as_pair(self.origin, "origin"),
            "yaw": as_float(self.yaw, "yaw"),
            "cut": None if self.cut is None else as_float(self.cut, "cut"),
        }
        for name in ("tile_w", "tile_h", "z_scale"):
            scale = checked[name] = as_float(getattr(self, name), name, positive=True)
            if not _SMALLEST_SCALE <= scale <= _LARGEST_SCALE:
                raise IsoglError(f"{name} is {scale:g}; it must be from 1e-12 to 1e12 pixels")
        self.__dict__.update(checked)

    @classmethod
    def from_angle(
        cls,
        origin: tuple[float, float] = (0, 0),
        tile_w: float = 64,
        angle: float = math.degrees(math.atan(0.5)),
        z_scale: float = 32,
    ) -> "Projection":
        """The projection whose ground axes run `angle` degrees below the horizontal.

        26.565 gives 2:1 steps and 30 is true isometric.
        """
        if not 0 < (angle := as_float(angle, "angle")) < 90:
            raise IsoglError(f"angle is {angle:g}; it must be between 0 and 90 degrees")
        tile_h = as_float(tile_w, "tile_w") * math.tan(math.radians(angle))
        return cls(origin, tile_w, tile_h, z_scale)

    @property
    def lens(self) -> tuple[float, float, float, float, float | None]:
        """All but the origin: two projections with one lens differ by a shift of the picture."""
        return self.tile_w, self.tile_h, self.z_scale, self.yaw % 360, self.cut

    @cached_property
    def view(self) -> View:
        """The matrices behind this projection."""
        return _view_through(*self.lens).moved(*self.origin)

    def project(self, points: ArrayLike) -> Array:
        """(..., 3) world points to (..., 2) screen points."""
        return self.view.project(as_points(points, "points", 3))

    def unproject(self, screen: ArrayLike, z: ArrayLike = 0) -> Array:
        """(..., 2) screen points to the (..., 3) world points at height `z` that they show."""
        height = as_numbers(z, "z").astype(np.float64)[..., None]
        try:
            flat = as_points(screen, "screen", 2) - height * self.view.linear[:, 2]
        except ValueError:
            raise IsoglError("z must be one height, or one for each screen point") from None
        return self.view.ground(flat) + height * (0, 0, 1)

    def ray(self, screen: ArrayLike) -> tuple[Array, Array]:
        """The points at z = 0 under screen points, and the unit direction into the scene.

        A ray has no start: solids on both sides of its point can be hit.
        """
        into = self.view.to_ground @ self.view.linear[:, 2]
        direction = np.array([*into, -1.0])
        return self.unproject(screen), direction / np.linalg.norm(direction)

    def depth(self, points: ArrayLike) -> Array:
        """The sort key x' + y' + z of (..., 3) world points; smaller is farther."""
        return as_points(points, "points", 3) @ (*self.view.turn.sum(0), 1)

    def matrix(
        self,
        size: Size = (1920, 1080),
        heights: tuple[float, float] = (-1024, 1024),
        anchor: ArrayLike = (0, 0, 0),
    ) -> Array:
        """The orthographic 4x4 that takes a row vector `(*(point - anchor), 1)` to clip space.

        The top of a picture of `size` is at y = 1. The lower of `heights` is at z = 1, the far
        plane, and the upper at z = -1.
        """
        low, high = as_numbers(heights, "heights", 2).tolist()
        if low >= high:
            raise IsoglError(f"heights must rise, but are {low:g} and {high:g}")
        screen = Rect(0, 0, *as_size(size))
        return self.view.matrix(screen, (low, high), as_points(anchor, "anchor", 3))

    def replace(self, **fields: Any) -> "Projection":
        """A copy with some fields changed."""
        return replace(self, **fields)

    def panned(self, x: float, y: float) -> "Projection":
        """The view with its picture moved right and down by that many pixels."""
        x, y = _as_pair((x, y), "a pan")
        return replace(self, origin=(self.origin[0] + x, self.origin[1] + y))

    def zoomed(self, factor: float, about: tuple[float, float] = (0, 0)) -> "Projection":
        """The view enlarged about a screen point."""
        return self.with_tile(self.tile_w * as_float(factor, "zoom", positive=True), about)

    def with_tile(self, tile_w: float, about: tuple[float, float] = (0, 0)) -> "Projection":
        """The view scaled about a screen point to exactly that tile width."""
        tile_w = as_float(tile_w, "tile_w", positive=True)
        about = _as_pair(about, "about")
        x, y = (a + (o - a) * tile_w / self.tile_w for a, o in zip(about, self.origin, strict=True))
        tile_h, z_scale = (side / self.tile_w * tile_w for side in (self.tile_h, self.z_scale))
        return replace(self, origin=(x, y), tile_w=tile_w, tile_h=tile_h, z_scale=z_scale)

    def looking_at(self, point: ArrayLike, screen: tuple[float, float]) -> "Projection":
        """The view panned by whole pixels, which is cheap to draw, to put `point` at `screen`."""
        shift = _as_pair(screen, "screen") - self.project(point)
        return self.panned(*_as_pair(np.round(shift), "the point's place on the screen"))

    def fit(self, bounds: ArrayLike | None, size: Size) -> "Projection":
        """The same view, scaled and moved so that a picture of `size` holds `bounds`.

        bounds: the least and the greatest corner, or None for nothing.
        """
        room = np.array(as_size(size), float)
        corners = np.zeros((2, 3)) if bounds is None else as_points(bounds, "bounds", 3)
        if corners.shape != (2, 3) or (corners[0] > corners[1]).any():
            raise IsoglError("bounds must be the least corner and the greatest corner")
        extent = self.view.extents(corners.reshape(1, 6) - np.tile(corners[0], 2))[0]
        span = float(((extent[2:] - extent[:2]) / np.maximum(0.96 * room - 4, room / 2)).max())
        fitted = self.with_tile(clean_tile_width(self.tile_w / span)) if span > 1e-9 else self
        return replace(fitted, origin=(0, 0)).looking_at(corners.mean(0), tuple(room / 2))


def as_projection(value: object) -> Projection:
    if not isinstance(value, Projection):
        raise IsoglError(f"projection must be a Projection, not {brief(value)}")
    return value


def _as_pair(value: Any, name: str) -> tuple[float, float]:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise IsoglError(f"{name} must be two numbers, not {brief(value)}") from None
    return as_float(x, name), as_float(y, name)


def clean_tile_width(most: float) -> float:
    """A tile width up to `most` whose edges step evenly, unless that wastes a third of it."""
    for unit in (4, 2, 1):
        if (clean := most // unit * unit) >= most * 2 / 3:
            return clean
    return most


@lru_cache(maxsize=16)
def _view_through(
    tile_w: float, tile_h: float, z_scale: float, yaw: float, cut: float | None
) -> View:
    cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
    if yaw % 90 == 0:
        cos, sin = round(cos), round(sin)
    turn = np.array([[cos, -sin], [sin, cos]], float)
    ground = np.array([[tile_w, -tile_w], [tile_h, tile_h]]) / 2 @ turn
    linear = np.column_stack([ground, (0, -z_scale)])
    return View(linear, np.zeros(2), turn, math.inf if cut is None else cut)
