"""The scene."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from reprlib import repr as brief
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError, UnknownIdError
from isogl.geometry.cache import BoundedCache
from isogl.scene.entry import Edit, Entry
from isogl.scene.journal import Change
from isogl.scene.picking import Hit, pick_all
from isogl.scene.table import PAGE, Table
from isogl.shapes.backdrop import Backdrop
from isogl.shapes.base import Batch, Kind, Shape
from isogl.shapes.grid import Grid
from isogl.shapes.sprite import Sprite
from isogl.shapes.surface import CACHE_BYTES, Patch, PatchKey, Surface
from isogl.space.arrays import Array, as_points, as_slice
from isogl.space.boxes import enclose
from isogl.space.projection import Projection, as_projection


class Scene:
    """Shapes in the order in which they were added. It is plain data, and needs no GL.

    Like a dict, it is indexed by id, and iterating gives the ids.
    """

    def __init__(self, shapes: Iterable[Shape] = (), projection: Projection | None = None) -> None:
        self.projection = projection
        self.sources: frozenset[Path] = frozenset()
        """The files that it was loaded from, which no export replaces."""
        self.table = Table()
        self.entries: dict[int, Entry] = {}
        self.backdrops: dict[int, Backdrop] = {}
        self._next_id = 0
        self._patches: BoundedCache[PatchKey, Patch] = BoundedCache(CACHE_BYTES)
        self._bounds: tuple[int, Array] | None = None
        if not isinstance(shapes, Iterable | Shape):
            raise IsoglError(f"a Scene is made from a list of shapes, not {brief(shapes)}")
        for shape in [shapes] if isinstance(shapes, Shape) else shapes:
            self.add(shape)

    @property
    def projection(self) -> Projection | None:
        """The view to use where a call gives none."""
        return self._projection

    @projection.setter
    def projection(self, projection: Projection | None) -> None:
        self._projection = None if projection is None else as_projection(projection)

    def view_for(self, projection: Projection | None) -> Projection:
        """`projection` if there is one, else the scene's own, else the default."""
        if projection is None:
            return self.projection or Projection()
        return as_projection(projection)

    def add(self, shape: Shape, *, id: int | None = None) -> int:
        """Add a shape, and return its id. An id that is asked for must be above all so far."""
        if not isinstance(shape, Shape):
            raise IsoglError(f"a scene holds shapes, such as Brick or Voxels, not {brief(shape)}")
        if id is None:
            id = self._next_id
        elif not (isinstance(id, int | np.integer) and self._next_id <= id < 2**62):
            raise IsoglError(f"id {brief(id)} is not free; the next is {self._next_id}")
        if self.backdrops and isinstance(shape, Sprite) and shape.tile_w is None:
            shape = shape.with_stored({"tile_w": next(iter(self.backdrops.values())).tile_w})
        entry = self.entries[id] = Entry(shape, self.table.append(id, shape))
        self._next_id = id + 1
        self._adopt(id, entry)
        return id

    def remove(self, id: int) -> None:
        """Take a shape out. Its id is never given again."""
        entry = self._entry(id)
        del self.entries[id]
        self.table.erase(entry.first, entry.stop)
        if entry.surface:
            entry.surface.forget()
        if self.backdrops.pop(id, None):
            self.table.journal.record_everything()
        if self.table.erased > max(len(self.table) // 2, 1024):
            self._rebuild_table()

    def update(self, id: int, index: Any = ..., **fields: Any) -> None:
        """Set `field[index] = value` for each field, as numpy means it. The shape keeps its place.

        A single shape counts as an array of one. A field that does not vary by element, such as
        `shading`, is replaced whole. A refused update changes nothing.
        """
        entry = self._entry(id)
        rows_each = entry.shape.rows_each
        edit = entry.edit(index, fields)
        shape = entry.shape
        if shape.rows_each != rows_each:
            self._rebuild_table()
        elif isinstance(shape, Grid):
            self._grid_edited(id, entry, shape, index, edit)
        elif isinstance(shape, Batch) and fields:
            self._rewrite(entry, entry.elements(... if edit.replaced else index))
        elif fields and not self._map_edited(id, entry, index, edit):
            self._rewrite(entry, np.array([0]))
            self._adopt(id, entry)

    def __getitem__(self, id: int) -> Any:
        """The shape as it is now. Later updates do not change what this returned."""
        return self._entry(id).read()

    def __contains__(self, id: object) -> bool:
        return id in self.entries

    def __iter__(self) -> Iterator[int]:
        return iter(list(self.entries))

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Scene of {len(self)} shape{'s' * (len(self) != 1)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"_next_id": self._next_id, "sources": self.sources}
        return _restore, (self.items(), self.projection), state

    def items(self) -> list[tuple[int, Shape]]:
        """Each id with its shape, in order."""
        return [(id, entry.read()) for id, entry in self.entries.items()]

    def shapes(self) -> list[Shape]:
        """The shapes, in order."""
        return [entry.read() for entry in self.entries.values()]

    @property
    def bounds(self) -> Array:
        """The (2, 3) least and greatest corner of all that is in the scene; zeros if nothing is."""
        version = self.table.journal.version
        if self._bounds is None or self._bounds[0] != version:
            boxes = list(self._occupied())
            self._bounds = version, enclose(np.array(boxes)) if boxes else np.zeros(6)
        return self._bounds[1].reshape(2, 3).copy()

    @overload
    def pick(self, screen: Sequence[float], projection: Projection | None = ...) -> Hit | None: ...
    @overload
    def pick(self, screen: ArrayLike, projection: Projection | None = ...) -> Any: ...
    def pick(self, screen: ArrayLike, projection: Projection | None = None) -> Any:
        """What the picture shows at a screen point: a Hit, or None.

        For an (n, 2) array of points it is a list of those; more axes give nested lists.
        """
        points = as_points(screen, "screen", 2)
        hits = pick_all(self, points.reshape(-1, 2), self.view_for(projection).view)
        if points.ndim <= 2:
            return hits[0] if points.ndim == 1 else hits
        return np.fromiter(hits, object, len(hits)).reshape(points.shape[:-1]).tolist()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Store the whole scene in a file that `load` reads."""
        from isogl.formats.scene_file import save_scene

        save_scene(self, path)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        from isogl.writers.notebook import preview_png

        return preview_png(self)

    def _entry(self, id: int) -> Entry:
        try:
            return self.entries[id]
        except (KeyError, TypeError):
            raise UnknownIdError(f"the scene has no shape with the id {brief(id)}") from None

    def _adopt(self, id: int, entry: Entry) -> None:
        """Start afresh what the scene keeps beside a grid or a map."""
        if isinstance(entry.shape, Grid):
            if entry.surface:
                entry.surface.forget()
            entry.surface = Surface(entry.shape, self._patches)
        elif isinstance(entry.shape, Backdrop):
            self.backdrops[id] = entry.shape
            self.table.journal.record_everything()

    def _map_edited(self, id: int, entry: Entry, index: Any, edit: Edit) -> bool:
        """Note a small change within a map's box. Returns whether that is what the edit was."""
        new = entry.shape
        if not isinstance(new, Backdrop):
            return False
        boxes = new.changed_boxes(self.backdrops[id], index, edit.before)
        if boxes is None or (new.rows(slice(1)).box != self.table.box[entry.first]).any():
            return False
        self.backdrops[id] = new
        self.table.journal.record(Change(boxes))
        return True

    def _grid_edited(self, id: int, entry: Entry, grid: Grid, index: Any, edit: Edit) -> None:
        assert entry.surface
        old, entry.surface.grid = entry.surface.grid, grid
        if not old.has_surface_of(grid, edit.before.keys()):
            self._adopt(id, entry)
        if edit.replaced or old.blends != grid.blends or edit.before.keys() - grid.PER_CELL:
            self._rewrite(entry, np.array([0]))
        for name in edit.before.keys() & grid.PER_CELL:
            if (changed := grid.stored[name][index] != edit.before[name]).any():
                box = grid.changed_box(name, index, changed)
                entry.surface.edited(box)
                self.table.journal.record(Change(grid.to_world(box)[None]))
        if old.extent.tolist() != grid.extent.tolist():
            self._rewrite(entry, np.array([0]))
            self._adopt(id, entry)

    def _rewrite(self, entry: Entry, elements: Array) -> None:
        each = entry.shape.rows_each
        for start in range(0, len(elements) if each else 0, PAGE):
            part = elements[start : start + PAGE]
            where = part if each == 1 else (part[:, None] * each + np.arange(each)).ravel()
            self.table.rewrite(entry.first + where, entry.shape.rows(as_slice(part)))

    def _rebuild_table(self) -> None:
        journal, self.table = self.table.journal, Table()
        for id, entry in self.entries.items():
            entry.first = self.table.append(id, entry.shape)
        self.table.journal = journal
        journal.record_everything()

    def _occupied(self) -> Iterator[Array]:
        table = self.table
        for start in range(0, len(table), PAGE):
            page = slice(start, min(start + PAGE, len(table)))
            kind = table.kind[page]
            plain = (kind != Kind.NOTHING) & (kind != Kind.GRID)
            if plain.any():
                yield enclose(table.box[page] if plain.all() else table.box[page][plain])
        for row in np.flatnonzero(table.kind[: len(table)] == Kind.GRID).tolist():
            surface = self.surface_of(row)
            if (box := surface.occupied()) is not None:
                yield surface.grid.to_world(box)

    def surface_of(self, row: int) -> Surface:
        """The surface of the grid in a table row."""
        surface = self.entries[self.table.owner[row]].surface
        assert surface
        return surface


def _restore(items: list[tuple[int, Shape]], projection: Projection | None) -> Scene:
    scene = Scene(projection=projection)
    for id, shape in items:
        scene.add(shape, id=id)
    return scene
