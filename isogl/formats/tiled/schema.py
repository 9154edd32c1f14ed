"""The parts of Tiled's JSON formats that isogl reads. XML is brought into the same form."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
Whole: TypeAlias = Annotated[int, Meta(ge=-(2**31), le=2**31)]
Entry: TypeAlias = Annotated[int, Meta(ge=0, lt=2**32)]
Real: TypeAlias = Annotated[float, Meta(ge=-1e11, le=1e11)]


class Property(Struct):
    name: str = ""
    type: str = "string"
    value: Any = ""


class Described(Struct, kw_only=True):
    """Anything with properties. Before Tiled 1.2 they were a plain dict."""

    properties: list[Property] | dict[str, Any] = []


class Illustrated(Described, kw_only=True):
    """Anything that may have an image."""

    image: str = ""
    imagedata: str = ""
    """Base64 of an image that is embedded in XML."""
    transparentcolor: str = ""


class Point(Struct):
    x: Real = 0
    y: Real = 0


class Frame(Struct):
    tileid: Count
    duration: Count = 0


class Tile(Illustrated, kw_only=True):
    id: Count = 0
    type: str = ""
    class_: str = field(default="", name="class")
    """Tiled 1.9 alone says "class" for "type"."""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []


class Tileset(Illustrated, kw_only=True):
    firstgid: Annotated[int, Meta(ge=1, le=2**31)] = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point | None = None
    objectalignment: Literal[
        "unspecified",
        "topleft",
        "top",
        "topright",
        "left",
        "center",
        "right",
        "bottomleft",
        "bottom",
        "bottomright",
    ] = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    tiles: list[Tile] | dict[Count, Tile] = []
    tileproperties: dict[Count, dict[str, Any]] = {}


class Object(Described, kw_only=True):
    """What is None here comes from the template, if there is one."""

    id: Entry = 0
    type: str = ""
    class_: str = field(default="", name="class")
    x: Real = 0
    y: Real = 0
    template: str = ""
    name: str | None = None
    gid: Entry | None = None
    width: Real | None = None
    height: Real | None = None
    rotation: Real | None = None
    visible: bool | None = None
    ellipse: bool | None = None
    point: bool | None = None
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None


class Template(Struct):
    object: Object
    tileset: Tileset | None = None


class Chunk(Struct):
    x: Whole
    y: Whole
    width: Count
    height: Count
    data: list[Entry] | str


class Layer(Illustrated, kw_only=True):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"]
    name: str = ""
    visible: bool = True
    opacity: Real = 1
    tintcolor: str = ""
    offsetx: Real | None = None
    offsety: Real | None = None
    x: Real = 0
    y: Real = 0

    width: Count = 0
    height: Count = 0
    encoding: Literal["", "csv", "base64"] = ""
    compression: Literal["", "zlib", "gzip", "zstd"] = ""
    data: list[Entry] | str | None = None
    chunks: list[Chunk] = []

    objects: list[Object] = []
    draworder: Literal["topdown", "index"] = "topdown"
    color: str = ""

    repeatx: bool = False
    repeaty: bool = False

    layers: list["Layer"] = []


class Map(Described, kw_only=True):
    orientation: str
    tilewidth: Annotated[int, Meta(ge=1, le=2**19)]
    tileheight: Annotated[int, Meta(ge=1, le=2**19)]
    width: Count = 0
    height: Count = 0
    infinite: bool = False
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    tilesets: list[Tileset] = []
    layers: list[Layer] = []
