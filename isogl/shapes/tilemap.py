"""A map of painted tiles."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from reprlib import repr as brief
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from isogl import limits
from isogl.errors import IsoglError
from isogl.geometry.billboards import Billboards
from isogl.geometry.cells import OPAQUE
from isogl.shapes.backdrop import Backdrop
from isogl.shapes.base import Field, Kind, Rows
from isogl.shapes.parsers import copy_properties, instance_of, optional, tuple_of
from isogl.shapes.tile_art import TileArt
from isogl.shapes.tile_cells import CellLayout
from isogl.shapes.tile_layout import ImageLayout, Layout, ObjectLayout, ground_boxes
from isogl.shapes.tiles import (
    FARTHEST_CELL,
    GID_MASK,
    ImageLayer,
    ObjectLayer,
    PlacedTile,
    Tile,
    TileLayer,
)
from isogl.space.arrays import Array, as_array, as_numbers
from isogl.space.boxes import Rect, enclose
from isogl.space.grids import DiamondGrid
from isogl.space.projection import Projection
from isogl.space.view import View

MOST_CELLS = 2**26
"""Entries in all the layers of one map."""
MOST_LAYERS = 10_000

_STRUCTURE = "tileset", "layers", "grid"
_MOST_CHANGED = 4096
"""More changed entries than this are not worth telling apart from the whole map."""
_MOST_SEARCHED = 2**18
"""In a map of more entries, finding the animated ones takes longer than drawing the view."""


def _entries(value: Any, name: str) -> Array:
    given = as_array(value, name)
    limits.check_limit("cells in a map", given.size, MOST_CELLS)
    if given.size and not (given.dtype.kind in "biu" and 0 <= given.min() <= given.max() < 2**32):
        raise IsoglError(f"{name} must be whole tile numbers, with 0 for none, not {brief(value)}")
    return given.astype(np.uint32, order="C")


def _tileset(value: Any, name: str) -> tuple[Tile, ...]:
    images = list(value) if isinstance(value, np.ndarray) and value.ndim == 4 else value
    images = instance_of(list, tuple)(images, name)
    return tuple(image if isinstance(image, Tile) else Tile(image) for image in images)


def _names(value: Any, name: str) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple_of(instance_of(str))(value, name)


def _seconds(value: Any, name: str) -> float:
    if (seconds := as_numbers(value, name)).ndim:
        raise IsoglError(f"{name} must be one number, not {brief(value)}")
    return float(seconds)


class TileMap(Backdrop):
    """Layers of tiles, painted as Tiled paints them, on the world's ground.

    tiles: tile numbers, with 0 for none, as `[y, x]` or `[layer, y, x]`. With `layers` that give
        their own sizes it may have any shape.
    tileset: images or Tile records. The first is number 1.
    grid: the size and the layout of the cells; by default diamonds as wide as the first image,
        and half as high.
    layers: their names, or TileLayer, ObjectLayer and ImageLayer records.
    hidden: the names of layers and groups that are not drawn.
    shown: the names of those that are drawn although their records, or their file, hide them.
    time: the seconds that animated tiles have run.
    """

    tiles = Field(_entries)
    tileset = Field(_tileset)
    grid = Field(optional(instance_of(DiamondGrid)))
    layers = Field(optional(tuple_of(instance_of(str, TileLayer, ObjectLayer, ImageLayer))))
    hidden = Field(_names)
    shown = Field(_names)
    time = Field(_seconds)
    properties = Field(copy_properties)

    _made_of: tuple[Any, ...] = ()
    _art: TileArt
    _layouts: list[Layout]
    _starts: list[int]
    """Where each layer's entries start in `tiles.flat`, and where the last one's stop."""
    _drawn: list[int]
    _looks: Array

    def __init__(
        self,
        tiles: ArrayLike,
        tileset: Sequence[Any],
        grid: DiamondGrid | None = None,
        layers: Sequence[str | TileLayer | ObjectLayer | ImageLayer] | None = None,
        *,
        hidden: str | Collection[str] = (),
        shown: str | Collection[str] = (),
        time: float = 0,
        properties: dict[str, Any] | None = None,
    ) -> None:
        state = {"hidden": hidden, "shown": shown, "time": time}
        state["properties"] = {} if properties is None else properties
        super().__init__(tiles=tiles, tileset=tileset, grid=grid, layers=layers, **state)

    def _complete(self) -> None:
        """Put a grid and records in the place of defaults and names."""
        if self.grid is None:
            width = self.tileset[0].image.size[0] if self.tileset else Projection.tile_w
            self.stored["grid"] = DiamondGrid(width, width / 2)
        layers = self.layers
        if layers is None:
            count = len(self.tiles) if self.tiles.ndim == 3 else 1
            limits.check_limit("layers", count, MOST_LAYERS)
            layers = [f"layer {number}" for number in range(count)]
        limits.check_limit("layers", len(layers), MOST_LAYERS)
        self.stored["layers"] = tuple(TileLayer(x) if isinstance(x, str) else x for x in layers)

    def parse_part(self, name: str, value: Any, index: Any) -> Array | None:
        return self.parse(name, value) if name == "tiles" else None

    def check(self, index: Any, assigned: Collection[str] = ()) -> None:
        """Also derives what drawing needs, anew only as far as its sources have changed."""
        sources = [self.stored[name] for name in _STRUCTURE]
        if not self._made_of or any(
            a is not b for a, b in zip(sources, self._made_of, strict=True)
        ):
            self._complete()
            self._lay_out()
        elif "tiles" in assigned:
            self._refill(index)
        names = dict.fromkeys(name for x in self.layers for name in (*x.groups, x.name))
        for stray in (name for name in (*self.hidden, *self.shown) if name not in names):
            known = ", ".join(map(repr, list(names)[:30]))
            raise IsoglError(f"the map has no layer or group called {stray!r}; it has {known}")
        drawn = [n for n, x in enumerate(self.layers) if x.is_drawn(self.hidden, self.shown)]
        self.__dict__.update(_drawn=drawn, _looks=self._art.looks_at(self.time))

    def _lay_out(self) -> None:
        if not all(0.5 <= side <= 1e6 for side in (self.grid.tile_w, self.grid.tile_h)):
            raise IsoglError(f"a map's cells must be from 0.5 to 1e6 pixels, not as in {self.grid}")
        if not self.tiles.ndim:
            raise IsoglError("TileMap.tiles must be an array, not one number")
        art = TileArt(self.tileset, self.grid)
        layouts = [self._layout(layer, art) for layer in self.layers]
        starts = [0, *accumulate(layout.count for layout in layouts)]
        if starts[-1] != self.tiles.size:
            problem = f"{self.tiles.size:,} entries, but its layers take {starts[-1]:,}"
            raise IsoglError(f"TileMap.tiles has {problem}")
        made_of = tuple(self.stored[name] for name in _STRUCTURE)
        self.__dict__.update(_art=art, _layouts=layouts, _starts=starts, _made_of=made_of)
        self._refill(...)

    def _layout(self, layer: TileLayer | ObjectLayer | ImageLayer, art: TileArt) -> Layout:
        if isinstance(layer, ObjectLayer):
            return ObjectLayout(layer, art)
        if isinstance(layer, ImageLayer):
            return ImageLayout(layer, art)
        if layer.size is None and self.tiles.ndim < 2:
            problem = f"must have shape (y, x) or (layers, y, x), not {self.tiles.shape}"
            raise IsoglError(f"TileMap.tiles {problem}")
        return CellLayout(layer, art, layer.size or (self.tiles.shape[-1], self.tiles.shape[-2]))

    def _refill(self, index: Any) -> None:
        layouts = list(self._layouts)
        if index is ...:
            layouts = [layout.filled(self._share(n)) for n, layout in enumerate(layouts)]
        else:
            changed = _flat_places(self.tiles.shape, index)
            owners = self._owners(changed)
            for n in np.unique(owners).tolist():
                layouts[n] = layouts[n].filled(
                    self._share(n), changed[owners == n] - self._starts[n]
                )
        self.__dict__["_layouts"] = layouts

    def _owners(self, places: Array | int) -> Array:
        """The layers to which places in `tiles.flat` belong."""
        return np.asarray(np.searchsorted(self._starts, places, "right") - 1)

    def _share(self, layer: int) -> Array:
        return self.tiles.reshape(-1)[self._starts[layer] : self._starts[layer + 1]]

    @property
    def tile_w(self) -> float:
        return self.grid.tile_w

    @property
    def projection(self) -> Projection:
        """The view that shows the art at its own size."""
        return self.grid.projection

    def rows(self, elements: slice | Array) -> Rows:
        hulls = [hull for n in self._drawn if (hull := self._layouts[n].hull) is not None]
        return Rows(Kind.MAP, enclose(np.array(hulls or [np.zeros(6)]))[None], OPAQUE)

    def billboards(self, view: View, rect: Rect) -> Billboards:
        zoom = self._zoom(view)
        window = ((np.array(rect).reshape(2, 2) - view.origin) / zoom).ravel()
        parts = list(self._paint(window, float(zoom[0]))) or [self._art.forms.take(slice(0))]
        names = "picture", "corner", "axes", "tint", "box", "tag"
        joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        in_use = np.bincount(joined["picture"]) > 0
        joined["picture"] = (in_use.cumsum() - 1)[joined["picture"]]
        pictures = [self._art.pictures[number] for number in np.flatnonzero(in_use).tolist()]
        filters = bool(zoom.min() < 1)  # at its own scale, shrunk art is as crisp as in Tiled
        return Billboards(pictures, **joined, origin=view.origin, zoom=zoom, filters=filters)

    def _paint(self, window: Array, zoom: float) -> Iterator[Billboards]:
        for n in self._drawn:
            layout = self._layouts[n]
            if boards := layout.boards(self._share(n), self._looks, window, zoom):
                boards.tint[:] = layout.layer.tint
                yield replace(boards, tag=boards.tag + self._starts[n])

    def screen_extent(self, view: View) -> Array:
        zoom = self._zoom(view)
        extents = (self._layouts[n].extent(self._share(n)) for n in self._drawn)
        painted = [extent for extent in extents if extent is not None]
        return (
            enclose(np.array(painted or [np.zeros(4)])).reshape(2, 2) * zoom + view.origin
        ).ravel()

    def _zoom(self, view: View) -> Array:
        if view.turn[0, 0] != 1 or view.turn[1, 0]:
            raise IsoglError("a tile map is painted for one side and cannot be turned; use yaw 0")
        return 2 * view.linear[:, 0] / self._art.cell

    def changed_boxes(self, old: Self, index: Any, before: dict[str, Array]) -> Array | None:
        changes = self._changed_entries(old, index, before)
        if changes is None or len(changes[0]) > _MOST_CHANGED:
            return None
        places, were = changes
        owners = self._owners(places)
        windows = [np.empty((0, 4))]
        for n in set(owners.tolist()).intersection(self._drawn):
            own = owners == n
            for tile_map, used in ((old, were[own]), (self, self.tiles.take(places[own]))):
                found = tile_map._layouts[n].windows(places[own] - self._starts[n], used)
                if found is None:
                    return None
                windows.append(found)
        return ground_boxes(np.concatenate(windows), self.grid)

    def _changed_entries(
        self, old: Self, index: Any, before: dict[str, Array]
    ) -> tuple[Array, Array] | None:
        """The places of the entries that look different, and what they were; None for any."""
        if self._art is not old._art or self._drawn != old._drawn:
            return None
        animated = self._art.gids[self._looks != old._looks]
        if not before and not len(animated):
            return np.empty(0, int), np.empty(0, np.uint32)
        if not before and self.tiles.size <= _MOST_SEARCHED:
            places = np.flatnonzero(np.isin(self.tiles & GID_MASK, animated))
            return places, self.tiles.take(places)
        if len(animated) or before["tiles"].size > _MOST_SEARCHED:
            return None
        places, were = _flat_places(self.tiles.shape, index), before["tiles"].ravel()
        differs = self.tiles.take(places) != were
        return places[differs], were[differs]

    def describe(self, tag: int, point: Array) -> tuple[Any, tuple[int, int, int], PlacedTile]:
        n = int(self._owners(tag))
        layer, place, entry = self.layers[n], tag - self._starts[n], self.tiles.item(tag)
        x, y, z = self._layouts[n].locate(place, entry, point)
        tile = self._art.tiles[self._art.find(np.array([entry])).item()]
        item = layer.objects[place] if isinstance(layer, ObjectLayer) else None
        column, row = self.grid.from_diamond((x, y)).tolist()
        value = PlacedTile(
            layer=layer.name,
            cell=(column, row),
            diamond=(x, y),
            gid=entry & GID_MASK,
            tileset=tile.tileset,
            id=tile.id,
            kind=(item and item.kind) or tile.kind,
            properties=copy_properties(tile.properties | (item.properties if item else {})),
            object=item,
        )
        return self._index(tag), (x, y, z), value

    def _index(self, place: int) -> Any:
        index = tuple(map(int, np.unravel_index(place, self.tiles.shape)))
        return index[0] if len(index) == 1 else index

    def index(self, layer: str, cell: tuple[int, int]) -> Any:
        """The index into `tiles` of the map's own column and row, for `Scene.update`."""
        place = self._place(layer, cell)
        if place is None:
            raise IsoglError(f"layer {layer!r} does not reach the cell {brief(cell)}")
        return self._index(place)

    def tile_at(self, layer: str, cell: tuple[int, int]) -> PlacedTile | None:
        """What a tile layer, drawn or not, has at the map's own column and row."""
        place = self._place(layer, cell)
        if place is None or not self.tiles.item(place) & GID_MASK:
            return None
        return self.describe(place, np.zeros(3))[2]

    def _place(self, name: str, cell: tuple[int, int]) -> int | None:
        cells = self.grid.from_diamond(self.grid.to_diamond(cell))
        if cells.shape != (2,):
            raise IsoglError(f"cell must be one column and one row, not {brief(cell)}")
        for start, layout in zip(self._starts, self._layouts, strict=False):
            if isinstance(layout, CellLayout) and layout.layer.name == name:
                if not layout.count or np.abs(cells).max() > 2 * FARTHEST_CELL:
                    return None
                place, stored = layout.places(*cells)
                return start + int(place) if stored else None
        raise IsoglError(f"the map has no tile layer called {brief(name)}")

    def frame_times(self) -> tuple[list[float], float]:
        """The seconds at which each frame of one loop starts, and the loop's length.

        A map in which nothing that is drawn moves gives `[0.0], 0.0`.
        """
        used = [np.unique(self._share(n) & GID_MASK) for n in self._drawn]
        gids = np.unique(np.concatenate([np.zeros(1, np.uint32), *used]))[1:]
        return self._art.frame_times(self._art.find(gids))

    def __repr__(self) -> str:
        return (
            f"<TileMap of {len(self.layers)} layers and {len(self.tileset)} tiles on {self.grid}>"
        )


def _flat_places(shape: tuple[int, ...], index: Any) -> Array:
    """The places in C order that an index reaches, at a cost that follows their number."""
    if len(shape) == 1 and isinstance(index, int | np.integer) and not isinstance(index, bool):
        return np.array([index % shape[0]])
    axes = [np.broadcast_to(axis, shape)[index] for axis in np.indices(shape, sparse=True)]
    return np.ravel(np.ravel_multi_index(axes, shape))
