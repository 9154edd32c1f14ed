"""The records that a tile map is made of. Each checks its own fields."""

from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from numbers import Integral
from reprlib import repr as brief
from typing import Any, ClassVar, TypeAlias

from isogl.errors import IsoglError
from isogl.shapes.colors import as_color
from isogl.shapes.images import as_picture
from isogl.shapes.parsers import Parser, copy_properties, instance_of, optional, tuple_of
from isogl.space.arrays import as_float

GID_MASK = 2**28 - 1
"""The bits of a map's entry that number its tile. 0 is no tile."""
FLIP_SHIFT = 29
"""From this bit up an entry has three flags: flip diagonally, vertically and horizontally."""
FARTHEST_CELL = 2**28
FARTHEST_PIXEL = 2**36

Pair: TypeAlias = tuple[float, float]


def _number(
    value: Any, name: str, least: float = -FARTHEST_PIXEL, most: float = FARTHEST_PIXEL
) -> Any:
    if not least <= (number := as_float(value, name)) <= most:
        raise IsoglError(f"{name} is {number:g}; it must be from {least:g} to {most:g}")
    return number


def _whole(value: Any, name: str, least: int = 0, most: int = GID_MASK) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise IsoglError(f"{name} is {brief(value)}; it must be whole, from {least:,} to {most:,}")
    return int(value)


def _frame(value: Any, name: str) -> tuple[int, float]:
    gid, seconds = tuple_of(lambda item, _: item, 2)(value, name)
    return _whole(gid, name), _number(seconds, name, 0, 1e7)


_text = instance_of(str)
_flag = instance_of(bool)
_pair = tuple_of(_number, 2)
_drawn_size = tuple_of(partial(_number, least=1e-3, most=1e6), 2)


class _Record:
    _parsers: ClassVar[dict[str, Parser]]

    def __post_init__(self) -> None:
        for name, parse in self._parsers.items():
            self.__dict__[name] = parse(self.__dict__[name], f"{type(self).__name__}.{name}")


@dataclass(frozen=True)
class Tile(_Record):
    """An image, whose bottom left corner goes to that of the rectangle round a cell's diamond.

    gid: its number in the map; by default its place in the tileset, counted from 1.
    offset: pixels by which it is moved right and down.
    size: the pixels that it is stretched to, or with `keep_aspect` fitted into.
    frames: (gid, seconds) of the tiles that are shown in its place, in a loop.
    tileset, id, kind, properties: what a pick reports.
    """

    image: Any
    _: KW_ONLY
    gid: int | None = None
    offset: Pair = (0, 0)
    size: Pair | None = None
    keep_aspect: bool = False
    frames: tuple[tuple[int, float], ...] = ()
    tileset: str = ""
    id: int | None = None
    kind: str = ""
    properties: dict[str, Any] = field(default_factory=dict, hash=False)

    _parsers: ClassVar[dict[str, Parser]] = {
        "image": as_picture,
        "gid": optional(partial(_whole, least=1)),
        "offset": tuple_of(partial(_number, least=-1e6, most=1e6), 2),
        "size": optional(_drawn_size),
        "keep_aspect": _flag,
        "frames": tuple_of(_frame),
        "tileset": _text,
        "id": optional(_whole),
        "kind": _text,
        "properties": copy_properties,
    }


@dataclass(frozen=True)
class MapObject(_Record):
    """Something that is placed freely: a tile, or a mere marker if its entry in the map is 0.

    pos: its x and y in the world.
    size: the pixels that its tile is stretched to; by default the tile's own.
    anchor: the point of the tile that is at `pos`, as shares of its size from its top left.
    rotation: degrees clockwise on the screen, about `pos`.
    """

    pos: Pair
    _: KW_ONLY
    size: Pair | None = None
    anchor: Pair = (0.5, 1)
    rotation: float = 0
    visible: bool = True
    id: int = 0
    name: str = ""
    kind: str = ""
    properties: dict[str, Any] = field(default_factory=dict, hash=False)

    _parsers: ClassVar[dict[str, Parser]] = {
        "pos": tuple_of(partial(_number, least=-FARTHEST_CELL, most=FARTHEST_CELL), 2),
        "size": optional(_drawn_size),
        "anchor": tuple_of(partial(_number, least=0, most=1), 2),
        "rotation": _number,
        "visible": _flag,
        "id": partial(_whole, most=2**32),
        "name": _text,
        "kind": _text,
        "properties": copy_properties,
    }


@dataclass(frozen=True)
class Layer(_Record):
    """What all layers have. In their order, layers take their entries from a map's `tiles.flat`.

    offset: pixels by which it is moved right and down.
    tint: a colour by which it, and its alpha, is multiplied.
    groups: the names of the groups that it is in, from the outermost.
    hidden_by: those of its own and its groups' names that are hidden unless the map shows them.
    """

    name: str
    _: KW_ONLY
    offset: Pair = (0, 0)
    tint: Any = (255, 255, 255, 255)
    groups: tuple[str, ...] = ()
    hidden_by: tuple[str, ...] = ()
    properties: dict[str, Any] = field(default_factory=dict, hash=False)

    _parsers: ClassVar[dict[str, Parser]] = {
        "name": _text,
        "offset": _pair,
        "tint": as_color,
        "groups": tuple_of(_text),
        "hidden_by": tuple_of(_text),
        "properties": copy_properties,
    }

    def is_drawn(self, hidden: tuple[str, ...] = (), shown: tuple[str, ...] = ()) -> bool:
        """Whether a map with these `hidden` and `shown` names draws it."""
        if any(name in hidden for name in (*self.groups, self.name)):
            return False
        return self.name in shown or all(name in shown for name in self.hidden_by)


@dataclass(frozen=True, kw_only=True)
class TileLayer(Layer):
    """Cells in chunks of one size. Each chunk takes an entry for each cell, row by row.

    size: a chunk's columns and rows; by default the last two axes of the map's `tiles`.
    chunks: each chunk's least cell. They are whole chunks apart.
    """

    size: tuple[int, int] | None = None
    chunks: tuple[tuple[int, int], ...] = ((0, 0),)

    _parsers: ClassVar[dict[str, Parser]] = Layer._parsers | {
        "size": optional(tuple_of(_whole, 2)),
        "chunks": tuple_of(tuple_of(partial(_whole, least=-FARTHEST_CELL, most=FARTHEST_CELL), 2)),
    }


@dataclass(frozen=True, kw_only=True)
class ObjectLayer(Layer):
    """Objects in the order of painting. Each takes one entry."""

    objects: tuple[MapObject, ...] = ()

    _parsers: ClassVar[dict[str, Parser]] = Layer._parsers | {
        "objects": tuple_of(instance_of(MapObject))
    }


@dataclass(frozen=True, kw_only=True)
class ImageLayer(Layer):
    """One flat tile, whose top left corner is `offset` from the world's origin. It takes one entry.

    repeat: whether it repeats without end across, and down.
    area: left, top, right and bottom, in pixels from the world's origin, of as much of the
        repetition as a picture of the whole map shows.
    """

    repeat: tuple[bool, bool] = (False, False)
    area: tuple[float, float, float, float] | None = None

    _parsers: ClassVar[dict[str, Parser]] = Layer._parsers | {
        "repeat": tuple_of(_flag, 2),
        "area": optional(tuple_of(_number, 4)),
    }


@dataclass(frozen=True)
class PlacedTile:
    """A tile at its place in a map: the value of a hit."""

    layer: str
    cell: tuple[int, int]
    """The map's own column and row."""
    diamond: tuple[int, int]
    """The same cell in the world. The two differ on a staggered map."""
    gid: int
    """The tile's number in the map, without flips."""
    tileset: str
    id: int | None
    """The tile's number in its tileset."""
    kind: str
    properties: dict[str, Any] = field(hash=False)
    """The tile's, and over them the object's."""
    object: MapObject | None = None

    def __str__(self) -> str:
        return f"tile {self.gid} at {self.cell} in {self.layer!r} {self.properties or ''}".rstrip()
