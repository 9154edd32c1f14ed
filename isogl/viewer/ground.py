"""The ground grid and the axes."""

import math

import numpy as np

from isogl.space.arrays import Array, Size
from isogl.space.projection import Projection
from isogl.viewer import cards
from isogl.viewer.overlay import Mark, Panel, Ruling, Strokes

_AXES = {"X": (255, 110, 100, 255), "Y": (110, 220, 120, 255), "Z": (110, 170, 255, 255)}
_NARROWEST_CELL = 14


def cell_size(projection: Projection, scale: float) -> int:
    """The power of ten in world units, 1 at least, at which lines are far enough apart to see."""
    return 10 ** max(math.ceil(math.log10(_NARROWEST_CELL * scale / projection.tile_w)), 0)


def ruling(projection: Projection, scale: float) -> Ruling:
    """The grid at z = 0."""
    view = projection.view
    to_world = np.vstack([view.to_ground.T, view.ground(np.zeros(2))[:2]])
    return Ruling(to_world / cell_size(projection, scale), scale)


def axes(projection: Projection, size: Size, scale: float) -> list[Mark]:
    """The three positive axes, from the origin."""
    origin = projection.view.origin
    far = math.hypot(*origin) + math.hypot(*size)
    return [
        Strokes((origin + np.outer((0, far), heading))[None], (*color[:3], 200), 1.5 * scale)
        for heading, color in zip(_headings(projection), _AXES.values(), strict=True)
    ]


def compass(projection: Projection, size: Size, em: int, scale: float) -> list[Mark]:
    """The axes' directions and the size of a cell, at the bottom right above the status line."""
    card = Panel(cards.blank(8 * em, 9 * em, em), size[0] - 9 * em, size[1] - 25 * em // 2)
    hub = np.array([card.left + 4 * em, card.top + 3.9 * em])
    marks: list[Mark] = [card]
    for heading, (name, color) in zip(_headings(projection), _AXES.items(), strict=True):
        marks.append(Strokes((hub + np.outer((0, 2 * em), heading))[None], color, 2.5 * scale))
        marks.append(_centred(cards.tag(name, color, em), *hub + heading * 2.9 * em))
    caption = cards.tag(f"grid {cell_size(projection, scale):,}", cards.DIM, em)
    return [*marks, _centred(caption, hub[0], hub[1] + 4.1 * em)]


def _headings(projection: Projection) -> Array:
    """(3, 2) unit vectors on the screen."""
    linear = projection.view.linear
    return linear.T / np.hypot(*linear)[:, None]


def _centred(pixels: Array, x: float, y: float) -> Panel:
    return Panel(pixels, round(x - pixels.shape[1] / 2), round(y - pixels.shape[0] / 2))
