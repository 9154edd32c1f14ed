"""A Tiled map as a scene: one TileMap, whose layers are the file's without their groups."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.files import PathLike
from isogl.formats.source import naming
from isogl.formats.tiled import schema
from isogl.formats.tiled.cells import CellReader
from isogl.formats.tiled.documents import read_document
from isogl.formats.tiled.objects import ObjectReader
from isogl.formats.tiled.rounding import drift
from isogl.formats.tiled.tilesets import Library
from isogl.formats.tiled.values import color, properties
from isogl.scene.scene import Scene
from isogl.shapes.line import Line
from isogl.shapes.tilemap import MOST_LAYERS, TileMap
from isogl.shapes.tiles import ImageLayer, ObjectLayer, TileLayer
from isogl.space.arrays import Array
from isogl.space.grids import DiamondGrid, StaggeredGrid

_OUTLINE_COLOR = "#a0a0a4"
_OUTLINE_WIDTH = 2


def read_tiled(
    path: PathLike,
    *,
    objects: bool = False,
    hidden: str | Collection[str] = (),
    shown: str | Collection[str] = (),
    time: float = 0,
) -> Scene:
    """The map is the scene's shape 0, and its projection shows it as Tiled does.

    objects: add a Line for each object layer that is drawn, outlining its shape objects.
    hidden, shown, time: as a TileMap takes them.
    """
    with naming(Path(path)):
        reader = _MapReader(Path(path))
        tilemap = reader.tilemap(hidden=hidden, shown=shown, time=time)
        return Scene([tilemap, *(reader.outlines(tilemap) if objects else ())], tilemap.projection)


@dataclass(frozen=True)
class _Setting:
    """What a layer has from itself and the groups that it is in."""

    names: tuple[str, ...] = ()
    hidden_by: tuple[str, ...] = ()
    offset: tuple[float, float] = (0, 0)
    tint: tuple[float, ...] = (1, 1, 1, 1)

    def within(self, layer: schema.Layer) -> "_Setting":
        x, y = layer.offsetx, layer.offsety
        if layer.type == "imagelayer" and x is None and y is None:
            x, y = layer.x, layer.y  # as Tiled had it before 0.15
        tint = np.array(color(layer.tintcolor or "#ffffff")) / 255
        tint[3] *= min(max(layer.opacity, 0), 1)
        return _Setting(
            (*self.names, layer.name),
            self.hidden_by if layer.visible else (*self.hidden_by, layer.name),
            (self.offset[0] + (x or 0), self.offset[1] + (y or 0)),
            tuple((tint * self.tint).tolist()),
        )


class _MapReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._document = read_document(path, schema.Map)
        self._grid = _grid(self._document)
        self._layers = list(_flatten(self._document.layers, _Setting()))
        limits.check_limit("layers", len(self._layers), MOST_LAYERS)
        self._library = Library(path, self._document)
        self._cells = CellReader(self._document.infinite)
        self._objects = ObjectReader(path, self._library, self._grid)

    def tilemap(self, **state: Any) -> TileMap:
        records, shares = [], [np.empty(0, np.uint32)]
        for layer, setting in self._layers:
            with naming(f"layer {layer.name!r}"):
                record, entries = self._read(layer, setting)
            records.append(record)
            shares.append(entries)
        tiles = np.concatenate(shares)
        del shares
        area = self._canvas(records)
        records = [replace(r, area=area) if isinstance(r, ImageLayer) else r for r in records]
        tileset = list(self._library.tiles.values())
        state["properties"] = properties(self._document)
        return TileMap(tiles, tileset, self._grid, records, **state)

    def _read(
        self, layer: schema.Layer, setting: _Setting
    ) -> tuple[TileLayer | ObjectLayer | ImageLayer, Array]:
        common: dict[str, Any] = {
            "name": layer.name,
            "offset": setting.offset,
            "tint": setting.tint,
            "groups": setting.names[:-1],
            "hidden_by": setting.hidden_by,
            "properties": properties(layer),
        }
        if layer.type == "imagelayer":
            common["offset"] = np.subtract(setting.offset, self._grid.projection.origin)
            gid = self._library.add_image(self._path, layer)
            repeat = layer.repeatx, layer.repeaty
            return ImageLayer(**common, repeat=repeat), np.array([gid], np.uint32)
        if layer.type == "objectgroup":
            self._library.check_own(np.array([item.gid or 0 for item in layer.objects], np.uint32))
            items = [self._objects.completed(item) for item in layer.objects]
            if layer.draworder == "topdown":
                items.sort(key=lambda item: item.y)
            entries = np.array([item.gid or 0 for item in items], np.uint32)
            return ObjectLayer(**common, objects=tuple(map(self._objects.record, items))), entries
        cells = self._cells.read(layer)
        self._library.check_own(cells.entries)
        common["offset"] = setting.offset + drift(self._grid, cells, self._library)
        return TileLayer(**common, size=cells.size, chunks=cells.chunks), cells.entries

    def _canvas(self, records: list[Any]) -> Any:
        """The part of art space that Tiled exports: the grid, grown by the layers' offsets."""
        grid = self._grid
        chunked = [r for r in records if isinstance(r, TileLayer) and r.chunks and r.size]
        low, high = np.zeros(2), np.array([self._document.width, self._document.height])
        if self._document.infinite and chunked:
            low = np.min([np.min(r.chunks, 0) for r in chunked], 0)
            high = np.max([np.max(r.chunks, 0) + r.size for r in chunked], 0)
        # Two lines from each side, since either may be the staggered one.
        xs, ys = np.clip([low, low + 1, high - 2, high - 1], low, np.maximum(high - 1, low)).T
        centres = grid.to_screen([(x, y) for x in xs for y in ys]) - grid.projection.origin
        half = np.array([grid.tile_w, grid.tile_h]) / 2
        offsets = np.array([(0, 0), *(setting.offset for _, setting in self._layers)])
        least = centres.min(0) - half + np.floor(offsets.min(0))
        return (*least, *(centres.max(0) + half + np.ceil(offsets.max(0))))

    def outlines(self, tilemap: TileMap) -> Iterator[Line]:
        """They are moved toward the viewer until no tile hides them."""
        lift = self._grid.projection.view.direction * tilemap.rows(slice(None)).box[0, 5]
        for (layer, setting), record in zip(self._layers, tilemap.layers, strict=True):
            items = map(self._objects.completed, layer.objects)
            shapes = [item for item in items if not item.gid and item.visible is not False]
            if shapes and record.is_drawn(tilemap.hidden, tilemap.shown):
                paths = [self._objects.outline(item, np.array(setting.offset)) for item in shapes]
                ends = np.concatenate([np.stack([path[:-1], path[1:]]) for path in paths], axis=1)
                start, end = np.pad(ends, ((0, 0), (0, 0), (0, 1))) + lift
                yield Line(start, end, color(layer.color or _OUTLINE_COLOR), _OUTLINE_WIDTH)


def _grid(document: schema.Map) -> DiamondGrid:
    """Its origin puts the map's top left corner at the screen's."""
    width, height = document.tilewidth, document.tileheight
    if document.orientation == "isometric":
        return DiamondGrid(width, height, origin=(document.height * width // 2, 0))
    if document.orientation == "staggered":
        # Tiled rounds the size of staggered cells down to even.
        return StaggeredGrid(width & ~1, height & ~1, document.staggeraxis, document.staggerindex)
    problem = f"the map's orientation is {brief(document.orientation)}"
    raise IsoglError(f"{problem}; isogl draws only isometric and staggered maps")


def _flatten(
    layers: list[schema.Layer], outer: _Setting
) -> Iterator[tuple[schema.Layer, _Setting]]:
    limits.check_limit("levels of groups", len(outer.names), limits.NESTING)
    for layer in layers:
        with naming(f"layer {layer.name!r}"):
            setting = outer.within(layer)
        if layer.type == "group":
            yield from _flatten(layer.layers, setting)
        else:
            yield layer, setting
