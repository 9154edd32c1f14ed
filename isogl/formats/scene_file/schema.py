"""Version 1 of the scene format. Both the checks and the published JSON Schema come from here.

Saved scenes must open for good, so a key may be added here, but never changed or removed. The keys
of a shape or a record are the arguments of its class, and null is the same as leaving one out.
"""

from typing import Annotated, Any, ClassVar, Literal, TypeAlias

import msgspec
from msgspec import Meta

VERSION = 1


class Node(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """An object of the file."""

    home: ClassVar[str]
    """The module of the class that it stands for."""


class Tagged(Node, tag=True):
    """An object whose "type" names its class."""


class Reference(Node):
    """An entry of the file's "arrays"."""

    array: str


class StoredArray(Node):
    """Little-endian numbers in C order: zlib data in base64, or else the zip's arrays/NAME."""

    dtype: Literal[
        "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
        "float16", "float32", "float64", "longdouble",
    ]  # fmt: skip
    shape: Annotated[list[Annotated[int, Meta(ge=0, le=2**40)]], Meta(max_length=8)]
    data: bytes | None = None


Number: TypeAlias = int | float
Points: TypeAlias = list[Number | list[Number | list[Any]]] | Reference
Numbers: TypeAlias = Number | Points
Cells: TypeAlias = list[Any] | Reference
Colors: TypeAlias = str | list[Number | str | list[Any]] | Reference
Words: TypeAlias = str | list[str]
Flags: TypeAlias = bool | list[bool] | Reference
Image: TypeAlias = str | Reference
Pair: TypeAlias = tuple[Number, Number]
Interval: TypeAlias = tuple[Number | None, Number | None]
Properties: TypeAlias = dict[str, Any]


class Projection(Node):
    """The view to use where a call gives none."""

    home = "space.projection"
    origin: Pair | None = None
    tile_w: float | None = None
    tile_h: float | None = None
    z_scale: float | None = None
    yaw: float | None = None
    cut: float | None = None


class Shading(Node):
    """The factors on a colour for the top, left and right faces."""

    home = "geometry.light"
    top: float | None = None
    left: float | None = None
    right: float | None = None


class _Solid(Tagged):
    home = "shapes.solids"
    pos: Points
    size: Numbers
    color: Colors
    shading: Shading | None = None


class Brick(_Solid):
    """A box, or many. "pos" is the corner with the least x, y and z."""


class Cube(_Solid):
    """A box with one size, or many."""


class Pyramid(_Solid):
    """A rectangular base with the apex centred above it, or many."""


class Slope(_Solid):
    """A wedge at full height along its "+x", "-x", "+y" or "-y" edge, or many."""

    rises: Words | None = None


class Side(_Solid):
    """A wall of a width and a height in the plane "xz" or "yz", or many."""

    plane: Words | None = None


class Line(Tagged):
    """A line whose width is in pixels, or many."""

    home = "shapes.line"
    start: Points
    end: Points
    color: Colors
    width: Numbers | None = None


class Label(Tagged):
    """Text at a point of the world, or many."""

    home = "shapes.label"
    text: Words
    pos: Points
    color: Colors | None = None
    size: Numbers | None = None
    anchor: Points | None = None
    offset: Points | None = None
    halo: Flags | None = None


class Sprite(Tagged):
    """A picture that stands for a box, or many. A list of images gives frames."""

    home = "shapes.sprite"
    image: Image | list[Image]
    pos: Points
    size: Numbers | None = None
    anchor: Points | None = None
    frame: Numbers | None = None
    flip_x: Flags | None = None
    flip_y: Flags | None = None
    tint: Colors | None = None
    tile_w: float | None = None


class _Grid(Tagged, kw_only=True):
    pos: Points | None = None
    cell: Numbers | None = None
    shading: Shading | None = None


class Voxels(_Grid):
    """Cubes on a grid that is indexed [x][y][z]."""

    home = "shapes.voxels"
    grid: Cells
    palette: Colors | None = None


class Volume(_Grid):
    """A cube for each value of an array that is indexed [row][column][layer]."""

    home = "shapes.volume"
    values: Cells
    colormap: Colors | None = None
    labels: bool | None = None
    range: Interval | None = None
    limits: Interval | None = None


class Heightmap(_Grid):
    """A column for each height of an array that is indexed [row][column]."""

    home = "shapes.heightmap"
    heights: Cells
    colors: Image | None = None
    colormap: Colors | None = None
    limits: Interval | None = None
    scale: float | None = None
    base: float | None = None
    nodata: float | None = None


class DiamondGrid(Tagged):
    """A map's cells are the world's."""

    home = "space.grids"
    tile_w: float | None = None
    tile_h: float | None = None
    origin: Pair | None = None


class StaggeredGrid(DiamondGrid):
    """A map's cells are numbered in rows and columns of the screen."""

    axis: Literal["x", "y"] | None = None
    index: Literal["odd", "even"] | None = None


class Tile(Node):
    """An image of a map's tileset."""

    home = "shapes.tiles"
    image: Image
    gid: int | None = None
    offset: Pair | None = None
    size: Pair | None = None
    keep_aspect: bool | None = None
    frames: list[tuple[int, float]] | None = None
    tileset: str | None = None
    id: int | None = None
    kind: str | None = None
    properties: Properties | None = None


class MapObject(Node):
    """A tile or a marker that is placed freely on a map."""

    home = "shapes.tiles"
    pos: Pair
    size: Pair | None = None
    anchor: Pair | None = None
    rotation: float | None = None
    visible: bool | None = None
    id: int | None = None
    name: str | None = None
    kind: str | None = None
    properties: Properties | None = None


class _Layer(Tagged):
    home = "shapes.tiles"
    name: str
    offset: Pair | None = None
    tint: Colors | None = None
    groups: list[str] | None = None
    hidden_by: list[str] | None = None
    properties: Properties | None = None


class TileLayer(_Layer):
    """A map's cells, in chunks of one size."""

    size: tuple[int, int] | None = None
    chunks: list[tuple[int, int]] | None = None


class ObjectLayer(_Layer):
    """A map's objects, in the order of painting."""

    objects: list[MapObject] | None = None


class ImageLayer(_Layer):
    """One flat image on a map."""

    repeat: tuple[bool, bool] | None = None
    area: tuple[float, float, float, float] | None = None


class TileMap(Tagged):
    """Layers of painted tiles. "tiles" is indexed [y][x] or [layer][y][x]."""

    home = "shapes.tilemap"
    tiles: Cells
    tileset: list[str | Tile]
    grid: DiamondGrid | StaggeredGrid | None = None
    layers: list[str | TileLayer | ObjectLayer | ImageLayer] | None = None
    hidden: Words | None = None
    shown: Words | None = None
    time: float | None = None
    properties: Properties | None = None


class Placement(Tagged, kw_only=True):
    """Each copy goes through "transforms", is turned by "yaw" degrees and is moved by "pos"."""

    transforms: Points | None = None
    yaw: Numbers | None = None
    pos: Points | None = None


class Instances(Placement):
    """Copies of a model: the name of one of "models", a shape, or a list of shapes."""

    model: "str | AnyShape | list[AnyShape]"


class Options(Node):
    """The options of `isogl.load`."""

    frame: int | None = None
    objects: bool | None = None
    hidden: Words | None = None
    shown: Words | None = None
    time: float | None = None
    key: str | None = None
    labels: bool | None = None
    threshold: Number | None = None
    range: Interval | None = None
    colormap: str | list[str | list[Number]] | None = None
    limits: Interval | None = None
    spacing: Number | list[Number] | None = None
    scale: Number | None = None
    base: Number | None = None
    nodata: Number | None = None
    colors: str | None = None
    decimal: str | None = None
    header: bool | None = None


class File(Placement):
    """Any file that isogl reads, by its path from this file's folder."""

    path: str
    options: Options | None = None


AnyShape: TypeAlias = (
    Brick | Cube | Pyramid | Slope | Side | Line | Label | Sprite
    | Voxels | Volume | Heightmap | TileMap | Instances | File
)  # fmt: skip
Model: TypeAlias = AnyShape | list[AnyShape]


class Scene(Node):
    """An isogl scene. Of two faces in one plane, the later shape's shows."""

    version: Literal[1]
    shapes: list[AnyShape]
    view: Projection | None = None
    ids: list[int] | None = None
    models: dict[str, Model] = {}
    arrays: dict[str, StoredArray] = {}
    schema: str | None = msgspec.field(default=None, name="$schema")


NODES: dict[str, type[Node]] = {
    name: kind
    for name, kind in list(globals().items())
    if isinstance(kind, type) and issubclass(kind, Node)
}


def json_schema() -> dict[str, Any]:
    """What docs/scene.schema.json holds."""
    unions = {"Shape": AnyShape, "Points": Points, "Colors": Colors, "Number": Number}
    (root, *schemas), definitions = msgspec.json.schema_components([Scene, *unions.values()])
    for name, schema in zip(unions, schemas, strict=True):
        definitions = _referring(definitions, name, schema) | {name: schema}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}


def _referring(node: Any, name: str, union: dict[str, Any]) -> Any:
    """A schema that refers to a union by name wherever it spelt that union out."""
    reference = {"$ref": f"#/$defs/{name}"}
    if node == union:
        return reference
    if isinstance(node, list):
        return [_referring(item, name, union) for item in node]
    if not isinstance(node, dict):
        return node
    choices = node.get("anyOf", [])
    if all(choice in choices for choice in union["anyOf"]):
        node = node | {"anyOf": [reference, *(c for c in choices if c not in union["anyOf"])]}
    # A key that is left out is null anyway.
    kept = {key: value for key, value in node.items() if (key, value) != ("default", None)}
    return {key: _referring(value, name, union) for key, value in kept.items()}
