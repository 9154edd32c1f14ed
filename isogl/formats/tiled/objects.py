"""The objects of a map: their templates, their places in the world and their outlines."""

from pathlib import Path

import numpy as np
from msgspec import structs

from isogl.errors import IsoglError
from isogl.formats.source import beside, naming
from isogl.formats.tiled import schema
from isogl.formats.tiled.documents import read_document
from isogl.formats.tiled.tilesets import Habit, Library
from isogl.formats.tiled.values import properties
from isogl.shapes.tiles import GID_MASK, MapObject
from isogl.space.arrays import Array
from isogl.space.grids import DiamondGrid, StaggeredGrid

_ANCHORS = {
    "topleft": (0, 0),
    "top": (0.5, 0),
    "topright": (1, 0),
    "left": (0, 0.5),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
    "bottomleft": (0, 1),
    "bottom": (0.5, 1),
    "bottomright": (1, 1),
}
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
_ANGLES = np.linspace(0, 2 * np.pi, 49)
_CIRCLE = (np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) + 1) / 2
_MARKER = 8
"""The size, in the map's units, at which a point is outlined."""


class ObjectReader:
    """Reads the objects of one map."""

    def __init__(self, path: Path, library: Library, grid: DiamondGrid) -> None:
        self._path, self._library = path, library
        self._templates: dict[str, schema.Object] = {}
        view = grid.projection.view
        self._to_screen, self._to_ground = view.linear[:, :2], view.to_ground
        # A staggered map measures in screen pixels, and an isometric one along the world's axes.
        if isinstance(grid, StaggeredGrid):
            self._to_world, self._origin = view.to_ground, view.ground(np.zeros(2))[:2]
            self._usual_anchor = _ANCHORS["bottomleft"]
        else:
            self._to_world, self._origin = np.identity(2) / grid.tile_h, np.zeros(2)
            self._usual_anchor = _ANCHORS["bottom"]

    def completed(self, item: schema.Object) -> schema.Object:
        """An object with all that it takes from its template."""
        if not item.template:
            return item
        if item.template not in self._templates:
            self._templates[item.template] = self._template(beside(self._path, item.template))
        template = self._templates[item.template]
        unset = (name for name in item.__struct_fields__ if getattr(item, name) is None)
        return structs.replace(
            item,
            **{name: getattr(template, name) for name in unset},
            type=_kind(item) or _kind(template),
            properties=properties(template) | properties(item),
        )

    def _template(self, path: Path) -> schema.Object:
        """Its gid is in the map's numbering."""
        template = read_document(path, schema.Template)
        item, tileset = template.object, template.tileset
        with naming(path):
            if item.template:
                raise IsoglError("a template cannot be made from a template")
            if not item.gid:
                return item
            if tileset and (id := (item.gid & GID_MASK) - tileset.firstgid) >= 0:
                gid = self._library.first_gid(path, tileset) + id
                self._library.check_present([gid])
                if gid in self._library.tiles:
                    return structs.replace(item, gid=item.gid & ~GID_MASK | gid)
            raise IsoglError(f"it uses the tile {item.gid & GID_MASK}, which is in no tileset")

    def record(self, item: schema.Object) -> MapObject:
        size = None
        gid = (item.gid or 0) & GID_MASK
        if tile := self._library.tiles.get(gid):
            width, height = tile.image.size
            size = item.width or width, item.height or height
        return MapObject(
            self._pos(item).tolist(),
            size=size,
            anchor=_ANCHORS.get(
                self._library.habits.get(gid, Habit()).alignment, self._usual_anchor
            ),
            rotation=item.rotation or 0,
            visible=item.visible is not False,
            id=item.id,
            name=item.name or "",
            kind=_kind(item),
            properties=properties(item),
        )

    def outline(self, item: schema.Object, offset: Array) -> Array:
        """(n, 2) world points along a shape object, in a layer that is moved by `offset` pixels."""
        size = np.array([item.width or 0, item.height or 0])
        if points := item.polygon or item.polyline:
            closing = points[:1] if item.polygon else []
            path = np.array([(point.x, point.y) for point in points + closing])
        elif item.point or not size.any():
            path = (_CIRCLE[::4] - 0.5) * _MARKER
        else:
            path = (_CIRCLE if item.ellipse else _SQUARE) * size
        cos, sin = np.cos(np.radians(item.rotation or 0)), np.sin(np.radians(item.rotation or 0))
        on_screen = path @ (self._to_screen @ self._to_world).T @ [[cos, sin], [-sin, cos]]
        return self._pos(item) + (on_screen + offset) @ self._to_ground.T

    def _pos(self, item: schema.Object) -> Array:
        return self._origin + self._to_world @ (item.x, item.y)


def _kind(item: schema.Object) -> str:
    return item.type or item.class_
