"""What voxels, volumes and heightmaps share: an array of cells whose surface is found by blocks."""

from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from isogl.errors import IsoglError
from isogl.geometry import lattice, solids
from isogl.geometry.cells import CLEAR, OPAQUE, Cells
from isogl.shapes import fields
from isogl.shapes.base import BLENDS, Field, Kind, Rows, Shape
from isogl.shapes.faces import Face, farthest_keys, on_screen
from isogl.space.arrays import Array, as_point
from isogl.space.projection import Projection, as_projection


def _cell_size(value: Any, name: str) -> Array:
    size = as_point(fields.sizes(value, name), name)
    if size.min() < 1e-12:
        raise IsoglError(f"{name} must be above 0, but is {tuple(size.tolist())}")
    return size


class Grid(Shape):
    """Cells of size `cell` from `pos`. Boxes and rays are in cell units, along the world's axes."""

    pos = Field(as_point)
    cell = Field(_cell_size)
    shading = Field(fields.shading)

    CELLS: ClassVar[str]
    """The field that holds the cells; a hit's index indexes it."""
    PER_CELL: ClassVar[frozenset[str]]
    """The fields that are laid out as the cells are, so that an edit of one is local."""
    AXES: ClassVar[tuple[int, ...]] = (0, 1, 2)
    """The axis of that field that runs along each world axis."""
    BLOCK: ClassVar[tuple[float, float, float]] = (32, 32, 64)
    """The cells of a block, whose surface is found and cached as one."""
    IS_LATTICE: ClassVar[bool] = True
    """Whether the cells are unit cubes."""

    @property
    def extent(self) -> Array:
        """The box that holds every cell, from the origin."""
        shape = self.stored[self.CELLS].shape
        return np.array([0, 0, 0, *(shape[axis] for axis in self.AXES)], float)

    @property
    def blends(self) -> bool:
        """Whether any cell may be translucent."""
        raise NotImplementedError

    def colors_at(self, cells: Any) -> tuple[Array, Array | None]:
        """Codes for the cells at a world-order index, and their palette.

        0 is empty. Other codes index the packed palette, or are packed colours if it is None.
        """
        raise NotImplementedError

    def in_world_order(self, name: str) -> Array:
        """A view of a field that is laid out as the cells are, indexed by x, y and z."""
        array = self.stored[name]
        return array.transpose(*self.AXES, *range(len(self.AXES), array.ndim))

    def exposed(self, block: Array, sides: int, cut: float) -> Cells:
        """The cells in a box that have an exposed face among `sides`, with nothing above `cut`."""
        low, high = block.astype(int).reshape(2, 3)
        codes, palette = self._padded(low - 1, high + 1, np.ceil(cut))
        cells = lattice.exposed_cells(codes, palette, low, sides)
        if cut < block[5]:
            np.minimum(cells.box[:, 5], cut, out=cells.box[:, 5])
        return cells

    def unhidden(self, cells: Cells, direction: Array, cut: float) -> Cells:
        """Opaque cells of a lattice, less most of those that it hides from a direction."""
        places = np.ascontiguousarray(cells.box[:, :3].T, int)
        reach = lattice.FARTHEST_COVER
        low = places.min(1) - reach * (direction < 0)
        codes, palette = self._padded(low, places.max(1) + 1 + reach * (direction > 0), cut)
        if palette is None or palette[1:].min() < OPAQUE:
            opaque = (codes if palette is None else palette.take(codes)) >= OPAQUE
        else:
            opaque = codes != 0
        top_only = cells.sides == 1 << solids.TOP
        hidden = lattice.hidden_cells(places - low[:, None], top_only, opaque, direction)
        return Cells(cells.records.compress(~hidden, 0))

    def _padded(self, low: Array, high: Array, cut: float) -> tuple[Array, Array | None]:
        """`colors_at` a box, with 0 beyond the grid and for cells that reach above `cut`."""
        counts = self.extent[3:].tolist()
        counts[2] = min(counts[2], cut)
        inside, within = [], []
        for first, last, count in zip(low.tolist(), high.tolist(), counts, strict=True):
            start = max(first, 0)
            stop = max(int(min(last, count)), start)
            inside.append(slice(start, stop))
            within.append(slice(start - first, stop - first))
        inner, palette = self.colors_at(tuple(inside))
        codes = np.zeros(high - low, inner.dtype)
        codes[tuple(within)] = inner
        return codes, palette

    def filled(self, cells: Any) -> Array:
        codes, palette = self.colors_at(cells)
        return (codes if palette is None else palette.take(codes)) > CLEAR

    def occupied(self) -> Array | None:
        """The least box that holds every filled cell, or None if there is none."""
        counts = self.extent[3:].astype(int)
        used = [np.zeros(count, bool) for count in counts]
        step = max(2**22 // max(counts[1] * counts[2], 1), 1)
        for x in range(0, counts[0], step):
            codes, palette = self.colors_at(slice(x, x + step))
            has_clear = palette is None or (palette[1:] <= CLEAR).any()
            filled = self.filled(slice(x, x + step)) if has_clear else codes
            across = np.asarray(filled.any(0))
            used[0][x : x + step] = filled.any((1, 2))
            used[1] |= across.any(1)
            used[2] |= across.any(0)
        places = [np.flatnonzero(flags) for flags in used]
        if not len(places[0]):
            return None
        return np.array([p[0] for p in places] + [p[-1] + 1 for p in places], float)

    def cast(self, origins: Array, direction: Array, start: float) -> tuple[Array, Array, Array]:
        """As `lattice.cast_cubes`."""
        return lattice.cast_cubes(
            self.extent, lambda cells: self.filled(tuple(cells)), origins, direction, start
        )

    def describe(self, cell: list[int]) -> tuple[tuple[int, ...], Any]:
        """The index and the value that a hit on a cell reports."""
        index = tuple(cell[axis] for axis in map(self.AXES.index, range(len(self.AXES))))
        value = self.stored[self.CELLS][index]
        return index, tuple(value.tolist()) if value.ndim else value.item()

    def has_surface_of(self, other: "Grid", assigned: Collection[str]) -> bool:
        """Whether a later state differs only in its place, its shading, or some assigned cells."""
        return all(
            name in self.PER_CELL if name in assigned else value is other.stored[name]
            for name, value in self.stored.items()
            if name not in Grid.field_types
        )

    def changed_box(self, name: str, index: Any, changed: Array) -> Array:
        """The box of the cells of `field[index]` where `changed`, which has that part's shape."""
        shape = self.stored[name].shape
        places = np.indices(shape, sparse=True)
        box = self.extent
        for world_axis, axis in enumerate(self.AXES):
            along = np.asarray(np.broadcast_to(places[axis], shape)[index])[changed]
            box[world_axis], box[world_axis + 3] = along.min(), along.max() + 1
        return box

    def to_world(self, box: Array) -> Array:
        """(..., 6) boxes from cell units to the world's."""
        return box * np.concatenate([self.cell] * 2) + np.concatenate([self.pos] * 2)

    def local_height(self, z: float) -> float:
        """A world height in cell units. One that is a rounding error from a whole cell is whole."""
        return round(float((z - self.pos[2]) / self.cell[2]), 9)

    def rows(self, elements: slice | Array) -> Rows:
        kind = Kind.GRID if self.stored[self.CELLS].size else Kind.NOTHING
        return Rows(kind, self.to_world(self.extent)[None], BLENDS if self.blends else OPAQUE)

    def faces(self, projection: Projection) -> list[Face]:
        """The exposed faces that look toward the viewer, from far to near."""
        view = as_projection(projection).view
        cells = self.exposed(self.extent, solids.sides_facing(view.direction), np.inf)
        cells = cells.far_to_near(view.direction)
        faces = cells.faces()
        faces = faces._replace(box=self.to_world(faces.box))
        return on_screen(faces, cells.color[faces.source], self.shading.factors, view)[0]

    def depth(self, projection: Projection) -> float:
        """The sort key of the grid's farthest corner."""
        return float(farthest_keys(self.rows(slice(None)).box, projection)[0])
