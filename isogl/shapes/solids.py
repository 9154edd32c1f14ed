"""The convex solids. Each is one solid, or any number of them from arrays."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from isogl.geometry import solids
from isogl.geometry.cells import pack_colors
from isogl.geometry.light import Shading
from isogl.geometry.order import far_to_near
from isogl.shapes import fields
from isogl.shapes.base import Batch, Column, Field, Rows
from isogl.shapes.colors import Color, as_colors
from isogl.shapes.faces import Face, farthest_keys, on_screen
from isogl.shapes.fields import DEFAULT_SHADING
from isogl.space.arrays import Array
from isogl.space.boxes import boxes_at
from isogl.space.projection import Projection, as_projection


class Solid(Batch):
    """A shaded solid in a box. `pos` is the corner with the least x, y and z."""

    pos = Column(fields.points, 3)
    size = Column(fields.sizes, 3)
    color = Column(as_colors, 4)
    shading = Field(fields.shading)

    def __init__(
        self, pos: ArrayLike, size: ArrayLike, color: Color, shading: Shading = DEFAULT_SHADING
    ) -> None:
        super().__init__(pos=pos, size=size, color=color, shading=shading)

    def _sizes(self, elements: slice | Array) -> Array:
        return self.stored["size"][elements]

    def _kinds(self, elements: slice | Array) -> Array | int:
        return solids.BRICK

    def rows(self, elements: slice | Array) -> Rows:
        pos, color = self.columns(elements, "pos", "color")
        box, kind = boxes_at(pos, self._sizes(elements)), self._kinds(elements)
        if kind is not solids.BRICK:
            kind = np.where(box[:, 5] > box[:, 2], kind, solids.BRICK)  # flat, all look alike
        return Rows(kind, box, pack_colors(color), (self.shading,))

    def faces(self, projection: Projection) -> list[Face]:
        """The faces that look toward the viewer, solid by solid from far to near."""
        rows, view = self.rows(slice(None)), as_projection(projection).view
        order = far_to_near(rows.box, view)
        kind = np.broadcast_to(rows.kind, len(self))[order]
        faces = solids.tessellate(rows.box[order], kind, view.direction)
        colors = np.asarray(rows.color)[order][faces.source]
        return on_screen(faces, colors, self.shading.factors, view)[0]

    def depth(self, projection: Projection) -> Any:
        """The sort key of the farthest corner: a float, or an array for many solids."""
        return self.per_element(farthest_keys(self.rows(slice(None)).box, projection))


class Brick(Solid):
    """A box whose size is (x, y, z)."""


class Cube(Solid):
    """A box with one size."""

    size = Column(fields.lengths)

    def _sizes(self, elements: slice | Array) -> Array:
        return self.stored["size"][elements, None]


class Pyramid(Solid):
    """A rectangular base with the apex centred above it."""

    def _kinds(self, elements: slice | Array) -> Array | int:
        return solids.PYRAMID


class Slope(Solid):
    """A wedge at full height along the edge that `rises` names: "+x", "-x", "+y" or "-y"."""

    rises = Column(fields.one_of(solids.SLOPES))

    def __init__(
        self,
        pos: ArrayLike,
        size: ArrayLike,
        color: Color,
        rises: ArrayLike = "+x",
        shading: Shading = DEFAULT_SHADING,
    ) -> None:
        Batch.__init__(self, pos=pos, size=size, color=color, rises=rises, shading=shading)

    def _kinds(self, elements: slice | Array) -> Array | int:
        words = self.stored["rises"][elements]
        size = self._sizes(elements)
        # With no run a slope is a wall, and has the kind 0 of a brick.
        return sum(
            ((words == word) & (size[:, "xy".index(word[1])] > 0)) * kind
            for word, kind in solids.SLOPES.items()
        )


class Side(Solid):
    """A wall without thickness, seen from both sides.

    size: (width, height). plane: "xz" or "yz".
    """

    size = Column(partial(fields.sizes, width=2), 2)
    plane = Column(fields.one_of(("xz", "yz")))

    def __init__(
        self,
        pos: ArrayLike,
        size: ArrayLike,
        color: Color,
        plane: ArrayLike = "xz",
        shading: Shading = DEFAULT_SHADING,
    ) -> None:
        Batch.__init__(self, pos=pos, size=size, color=color, plane=plane, shading=shading)

    def _sizes(self, elements: slice | Array) -> Array:
        size, plane = self.columns(elements, "size", "plane")
        return size[:, [0, 0, 1]] * np.where((plane == "xz")[:, None], (1, 0, 1), (0, 1, 1))
