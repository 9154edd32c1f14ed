"""The ground grid and the axes."""

import math

import numpy as np

from isogl.space.arrays import Size
from isogl.space.projection import Projection
from isogl.viewer import cards
from isogl.viewer.overlay import Mark, Panel, Ruling, Strokes, haloed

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


def axes(projection: Projection, size: Size, em: int, scale: float) -> list[Mark]:
    """The three positive axes from the origin, and a compass that is in sight when they are not."""
    view = projection.view
    headings = view.linear.T / np.hypot(*view.linear)[:, None]
    far = math.hypot(*view.origin) + math.hypot(*size)
    hub = np.array([size[0] - 5.5 * em, size[1] - 7.0 * em])
    lines: list[Mark] = []
    needles: list[Mark] = []
    tags: list[Mark] = []
    for heading, (name, color) in zip(headings, _AXES.items(), strict=True):
        ray = view.origin + np.outer((0, far), heading)
        lines.append(Strokes(ray[None], (*color[:3], 200), 1.5 * scale))
        needles += haloed((hub + np.outer((0, 2.4 * em), heading))[None], color, 2.5 * scale)
        tags.append(_centred(cards.tag(name, color, em), *hub + heading * 3.3 * em))
    caption = cards.tag(f"grid {cell_size(projection, scale):,}", cards.INK, em)
    return [*lines, *needles, *tags, _centred(caption, hub[0], hub[1] + 3.8 * em)]


def _centred(pixels: np.ndarray, x: float, y: float) -> Panel:
    return Panel(pixels, round(x - pixels.shape[1] / 2), round(y - pixels.shape[0] / 2))
