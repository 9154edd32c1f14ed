"""Lines. A line's table detail is its start, its end and its width."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.geometry.cells import pack_colors
from isogl.geometry.strokes import Strokes
from isogl.shapes import fields
from isogl.shapes.base import Batch, Column, Kind, Rows
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.faces import Face
from isogl.space.arrays import Array
from isogl.space.projection import Projection, as_projection
from isogl.space.view import View

_WIDEST = 4096
_CAP_CORNERS = 13


class Line(Batch):
    """An unshaded line with round caps, whose width is in pixels at any zoom."""

    start = Column(fields.points, 3)
    end = Column(fields.points, 3)
    color = Column(as_colors, 4)
    width = Column(partial(fields.lengths, most=_WIDEST))

    def __init__(
        self, start: ArrayLike, end: ArrayLike, color: Color, width: ArrayLike = 1
    ) -> None:
        super().__init__(start=start, end=end, color=color, width=width)

    def rows(self, elements: slice | Array) -> Rows:
        start, end, color, width = self.columns(elements, "start", "end", "color", "width")
        detail = np.concatenate([start, end, width[:, None]], axis=1, dtype=np.float64)
        return Rows(Kind.LINE, line_boxes(detail), pack_colors(color), detail=detail)

    def faces(self, projection: Projection) -> list[Face]:
        """The outline of each line."""
        start, end, color, width = self.columns(slice(None), "start", "end", "color", "width")
        start, end = as_projection(projection).project([start, end]) @ (1, 1j)
        arc = np.angle(end - start)[:, None] + np.linspace(-np.pi / 2, np.pi / 2, _CAP_CORNERS)
        cap = np.exp(1j * arc) * width[:, None] / 2
        outlines = np.concatenate([end[:, None] + cap, start[:, None] - cap], axis=1)
        return [
            Face(tuple((p.real, p.imag) for p in outline), tuple(rgba))
            for outline, rgba in zip(outlines.tolist(), color.tolist(), strict=True)
        ]

    def depth(self, projection: Projection) -> Any:
        """The sort key of the midpoint: a float, or an array for many lines."""
        middle = (self.stored["start"] + self.stored["end"]) / 2
        return self.per_element(as_projection(projection).depth(middle))


def line_boxes(detail: Array) -> Array:
    start, end = detail[..., :3], detail[..., 3:6]
    return np.concatenate([np.minimum(start, end), np.maximum(start, end)], axis=-1)


def line_strokes(detail: Array, view: View) -> Strokes:
    return Strokes.of(detail[:, :3], detail[:, 3:6], detail[:, 6] * view.samples, view)
