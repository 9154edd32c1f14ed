"""What stands in the town. Each model is centred on the origin, and faces +Y."""

from functools import cache, partial
from typing import TypeAlias

import numpy as np

from isogl.geometry.light import Shading
from isogl.scene.instances import Instances
from isogl.shapes.base import Shape
from isogl.shapes.colors import Color
from isogl.shapes.line import Line
from isogl.shapes.solids import Brick, Cube, Pyramid, Side, Slope
from isogl.shapes.voxels import Voxels
from isogl.space.basis import Basis

Model: TypeAlias = tuple[Shape, ...]

PLOT = 3
LIGHT = Shading(1, 0.95, 0.78)

WALLS = "#fff3dc", "#fbd9a5", "#f7bfa8", "#cfe3e0", "#fffaf0", "#f6d37c"
ROOFS = "#dd7152", "#cf5f4b", "#e58a5a", "#667f9e"
LEAVES = "#6fae55", "#86bd55", "#5c9f58", "#6fae55", "#f2b04e", "#f6b8c0"
NEEDLES = "#3f8a62", "#4f9a64"
CLOTHS = "#e4574c", "#3f8fc4", "#f2b33d"
CROPS = "#efcd62", "#7db552", "#a892d4"
_STONE, _WHITE, _WOOD, _IRON = "#dccfb9", "#fffdf7", "#96674a", "#47505f"
_WINDOW, _GLOW, _COPPER, _WATER = "#4f7396", "#ffe08a", "#58ab9c", "#5cc3dcc0"
_BRIGHT = Shading(1, 1, 0.95)
_FLOOR = 1.05


def _block(
    width: float, depth: float, low: float, high: float, color: Color, y: float = 0
) -> Brick:
    return Brick((-width / 2, y - depth / 2, low), (width, depth, high - low), color, LIGHT)


def _spire(width: float, low: float, high: float, color: Color) -> Pyramid:
    return Pyramid((-width / 2, -width / 2, low), (width, width, high - low), color, LIGHT)


def _gable(width: float, depth: float, low: float, high: float, color: Color) -> Model:
    """Two slopes that meet along Y. Ramps are all lit alike, so one is dimmed."""
    half = partial(Slope, size=(width / 2, depth, high - low), color=color)
    return (
        half((-width / 2, -depth / 2, low), rises="+x", shading=LIGHT),
        half((0, -depth / 2, low), rises="-x", shading=Shading(0.9, LIGHT.left, LIGHT.right)),
    )


def _all_round(*shapes: Shape, step: int = 90) -> Instances:
    return Instances(shapes, [Basis().turned(degrees) for degrees in range(0, 360, step)])


def _windows(xs: list[float], y: float, zs: list[float], height: float = 0.5) -> Model:
    """Framed panes in the wall at `y`. Of faces in one plane, the later shows."""
    corners = np.array([(x - 0.17, y, z) for x in xs for z in zs])
    return (
        Side(corners - (0.06, 0, 0.06), (0.46, height + 0.12), _WHITE, shading=LIGHT),
        Side(corners, (0.34, height), _WINDOW, shading=LIGHT),
    )


@cache
def house(floors: int, wall: str, roof: str) -> Model:
    eaves = floors * _FLOOR + 0.25
    return (
        _block(2.4, 2.4, 0, eaves, wall),
        _block(2.5, 2.5, 0, 0.2, _STONE),
        _all_round(*_windows([-0.72, 0, 0.72], 1.2, [0.48 + _FLOOR * n for n in range(floors)])),
        _block(0.56, 0.14, 0, 1.05, _WOOD, y=1.2),
        _block(0.8, 0.36, 1.05, 1.13, roof, y=1.3),
        *_gable(2.76, 2.6, eaves, eaves + 1.3, roof),
        # The gables' walls stand a little proud of the roof's ends, inside its edge.
        *(half.replace(shading=LIGHT) for half in _gable(2.4, 2.64, eaves, eaves + 1.12, wall)),
        _all_round(*_windows([0], 1.32, [eaves + 0.22], 0.34), step=180),
        Brick((0.45, -0.75, eaves), (0.34, 0.34, 1.35), _STONE, LIGHT),
    )


@cache
def clock_tower() -> Model:
    hands = Line((0, 1.24, 6.5), [(0, 1.24, 6.95), (0.32, 1.24, 6.5)], _IRON, 2)
    return (
        _block(2.6, 2.6, 0, 0.6, _STONE),
        _block(2.1, 2.1, 0, 5.6, "#f3e4c8"),
        *(_block(2.3, 2.3, z, z + 0.15, _STONE) for z in (2.2, 3.9)),
        _block(2.4, 2.4, 5.6, 7.4, "#f3e4c8"),
        _block(2.7, 2.7, 7.4, 7.6, _STONE),
        _all_round(
            *_windows([-0.4, 0.4], 1.05, [1, 2.7, 4.4], 0.8),
            Side((-0.68, 1.2, 5.82), 1.36, "#d9a441", shading=LIGHT),
            Side((-0.56, 1.2, 5.94), 1.12, _WHITE, shading=LIGHT),
            hands,
            Brick((0.55, 0.55, 7.6), (0.35, 0.35, 1.1), _WHITE, LIGHT),
        ),
        Cube((-0.3, -0.3, 7.9), 0.6, "#e6b23f", LIGHT),
        _spire(2.3, 8.7, 11.4, _COPPER),
        Line((0, 0, 11.3), (0, 0, 12.2), _IRON, 2),
        Side((0, 0, 11.7), (0.8, 0.45), CLOTHS[0], shading=LIGHT),
    )


@cache
def windmill() -> Model:
    sail = (
        Brick((-0.05, 0, 0), (0.1, 0.1, 2.5), _WOOD, LIGHT),
        Side((0.05, 0.05, 0.6), (0.6, 1.9), _WHITE, shading=LIGHT),
    )
    hub = Basis(origin=(0, 1.15, 3.4))
    return (
        _block(2, 2, 0, 1.2, _STONE),
        _block(2.4, 2.4, 1.2, 1.32, _WOOD),
        _block(1.6, 1.6, 1.32, 3.7, WALLS[0]),
        _all_round(*_windows([0], 0.8, [1.9])),
        _block(0.5, 0.1, 0, 0.9, _WOOD, y=1),
        _spire(2, 3.7, 5, ROOFS[1]),
        _block(0.26, 0.7, 3.27, 3.53, _WOOD, y=1),
        Instances(sail, [hub.turned(degrees, "y") for degrees in range(25, 360, 90)]),
    )


@cache
def bridge() -> Model:
    """One span, along X, with an arch that is cut from voxels."""
    x, _, z = np.indices((15, 1, 10))
    stone = np.hypot(x - 7, (z - 3).clip(min=0)) > 5.6
    posts = [(x, y, 0) for x in (-1.5, 1.3) for y in (-1.25, 0.95)]
    return (
        Voxels(stone, _STONE, (-1.5, -1.2, -1.9), LIGHT, cell=(0.2, 2.4, 0.2)),
        _all_round(_block(PLOT, 0.2, 0.1, 0.4, ROOFS[0], y=1.1), step=180),
        Brick(posts, (0.2, 0.3, 0.6), _WHITE, LIGHT),
    )


@cache
def fountain() -> Model:
    return (
        _all_round(_block(2.4, 0.2, 0, 0.4, _WHITE, y=1.1)),
        _block(2, 2, 0, 0.3, _WATER),
        _block(0.3, 0.3, 0, 1, _WHITE),
        _block(0.9, 0.9, 0.9, 1.05, _WHITE),
        _spire(0.6, 1.05, 1.9, _WATER),
    )


@cache
def stall(cloth: str) -> Model:
    stripes = [(x, -0.65, 1.1) for x in np.arange(7) * 0.28 - 0.98]
    return (
        _block(1.7, 0.8, 0, 0.5, _WOOD, y=0.25),
        Cube([(x, 0.2, 0.5) for x in (-0.7, -0.17, 0.36)], 0.32, CROPS, LIGHT),
        Brick(
            [(x, y, 0) for x in (-0.95, 0.87) for y in (-0.6, 0.6)], (0.08, 0.08, 1.1), _WOOD, LIGHT
        ),
        Slope(stripes, (0.28, 1.4, 0.4), [cloth, _WHITE] * 3 + [cloth], "-y", LIGHT),
    )


@cache
def boat(cloth: str) -> Model:
    """The river lies below the streets."""
    return (
        _block(0.8, 1.9, -0.95, -0.55, cloth),
        _block(0.45, 2.4, -0.85, -0.55, cloth),
        _block(0.56, 1.6, -0.6, -0.55, "#e9c998"),
        Line((0, 0.2, -0.55), (0, 0.2, 1.9), _WOOD, 2),
        Slope((0, -1.05, -0.2), (0.02, 1.2, 2), _WHITE, "+y", _BRIGHT),
        Slope((0, 0.28, -0.3), (0.02, 0.8, 1.6), _WHITE, "-y", _BRIGHT),
    )


@cache
def greenhouse() -> Model:
    glass = "#d8f4f478"
    return (
        _block(2.2, 2.6, 0, 0.2, _WHITE),
        Cube([(x, y, 0.2) for x in (-0.75, 0.3) for y in (-1, -0.22, 0.55)], 0.45, LEAVES, LIGHT),
        _block(2.1, 2.5, 0.2, 1.1, glass),
        *_gable(2.1, 2.5, 1.1, 1.8, glass),
        *(
            _all_round(
                Line((1.05, y, 1.1), [(1.05, y, 0.2), (0, y, 1.8), (1.05, -y, 1.1)], _WHITE, 1.5),
                step=180,
            )
            for y in (-1.25, -0.42, 0.42, 1.25)
        ),
    )


@cache
def field(crop: str) -> Model:
    rows = [(x, -1.2, 0.06) for x in np.arange(5) * 0.52 - 1.2]
    return _block(2.7, 2.7, 0, 0.06, "#a97f5b"), Brick(rows, (0.32, 2.4, 0.22), crop, LIGHT)


@cache
def tree(leaves: str) -> Model:
    crown = np.linalg.norm(np.indices((5, 5, 5)) - 2, axis=0) < 2.5
    return _block(0.22, 0.22, 0, 0.8, _WOOD), Voxels(
        crown, leaves, (-0.7, -0.7, 0.65), LIGHT, cell=0.28
    )


@cache
def pine(needles: str) -> Model:
    tiers = (_spire(1.4 - 0.3 * n, 0.4 + 0.6 * n, 1.7 + 0.55 * n, needles) for n in range(3))
    return _block(0.2, 0.2, 0, 0.5, _WOOD), *tiers


@cache
def lamp() -> Model:
    return (
        _block(0.22, 0.22, 0, 0.2, _IRON),
        _block(0.08, 0.08, 0, 1.3, _IRON),
        Cube((-0.13, -0.13, 1.3), 0.26, _GLOW, _BRIGHT),
        _spire(0.36, 1.56, 1.76, _IRON),
    )


@cache
def sheep() -> Model:
    legs = [(x, y, 0) for x in (-0.17, 0.09) for y in (-0.26, 0.18)]
    return (
        Brick(legs, (0.08, 0.08, 0.16), _IRON, LIGHT),
        _block(0.42, 0.62, 0.16, 0.52, _WHITE),
        _block(0.22, 0.24, 0.36, 0.6, _IRON, y=0.38),
    )


@cache
def walker(coat: str) -> Model:
    return (
        _block(0.2, 0.14, 0, 0.22, _IRON),
        _block(0.28, 0.18, 0.22, 0.54, coat),
        Cube((-0.09, -0.09, 0.54), 0.18, "#f0c29a", LIGHT),
        _block(0.2, 0.2, 0.68, 0.75, _WOOD),
    )
