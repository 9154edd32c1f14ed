"""Maps, tilesets and templates from their files, and the values that all of them spell alike."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from reprlib import repr as brief
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.source import naming, read_bytes
from isogl.formats.tiled import schema
from isogl.shapes.colors import as_color

LARGEST_DOCUMENT = 2**29
"""Bytes in one map, tileset or template."""

Document = TypeVar("Document", schema.Map, schema.Tileset, schema.Template)

_JSON_SUFFIXES = {".json", ".tmj", ".tsj", ".tj"}
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_REALS = {"x", "y", "width", "height", "offsetx", "offsety", "opacity", "rotation"}
_PROPERTY_TYPES = {"int": int, "object": int, "float": float, "bool": bool}


def read_document(path: Path, kind: type[Document]) -> Document:
    wanted = kind.__name__.lower()
    data = read_bytes(path, LARGEST_DOCUMENT)
    with naming(path):
        try:
            tree = _json(data) if path.suffix.lower() in _JSON_SUFFIXES else _xml(data)
            if isinstance(tree, dict) and (found := tree.get("type", wanted)) != wanted:
                raise IsoglError(f"this is no Tiled {wanted}, but a {brief(found)}")
            return msgspec.convert(tree, kind, strict=False)
        except msgspec.ValidationError as error:
            raise IsoglError(f"not a valid Tiled {wanted}: {error}") from None
        except RecursionError:
            raise IsoglError(f"it nests deeper than the limit of {limits.NESTING}") from None


def beside(document: Path, reference: str) -> Path:
    """The file that a document refers to, perhaps as Windows spells it."""
    return document.parent / reference.replace("\\", "/")


def color(text: str) -> tuple[int, int, int, int]:
    """Tiled's #aarrggbb or #rrggbb, whose # is optional."""
    match = re.fullmatch(r"#?([0-9a-fA-F]{2})?([0-9a-fA-F]{6})", text)
    return as_color(f"#{match[2]}{match[1] or ''}" if match else text)


def properties(owner: schema.Described) -> dict[str, Any]:
    """Values of the types that they declare."""
    if isinstance(owner.properties, dict):
        return owner.properties
    return {item.name: _typed(item) for item in owner.properties}


def _typed(item: schema.Property) -> Any:
    if item.type not in _PROPERTY_TYPES:
        return item.value
    try:
        return msgspec.convert(item.value or 0, _PROPERTY_TYPES[item.type], strict=False)
    except msgspec.ValidationError:
        problem = f"{brief(item.value)} is no {item.type}"
        raise IsoglError(f"property {brief(item.name)}: {problem}") from None


def _json(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise IsoglError(f"not valid UTF-8 JSON: {error}") from None


def _xml(data: bytes) -> dict[str, Any]:
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise IsoglError("XML entities are not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        raise IsoglError(f"not valid XML: {error}") from None
    return _as_json(root) | {"type": root.tag}


def _as_json(element: Element) -> dict[str, Any]:
    """An element as Tiled's JSON has it, but with text for most numbers."""
    tree: dict[str, Any] = dict(element.attrib)
    for name in _REALS.intersection(tree):
        with suppress(ValueError):  # XML may spell a number as JSON does not, such as .5
            tree[name] = float(tree[name])
    lists: dict[str, list[Any]] = {}
    for child in element:
        if child.tag in _LAYER_TYPES:
            layer = _as_json(child) | {"type": _LAYER_TYPES[child.tag]}
            lists.setdefault("layers", []).append(layer)
        elif child.tag in ("tileset", "object") and element.tag == "template":
            tree[child.tag] = _as_json(child)
        elif child.tag in ("tileset", "object", "tile"):
            lists.setdefault(f"{child.tag}s", []).append(_as_json(child))
        elif child.tag in _PARTS:
            tree |= _PARTS[child.tag](child)
    return tree | lists


def _xml_properties(element: Element) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    for child in element.iterfind("property"):
        value: Any = child.get("value", child.text or "")
        if child.get("type") == "class":
            members = [
                item for part in child.iterfind("properties") for item in _xml_properties(part)
            ]
            value = properties(msgspec.convert({"properties": members}, schema.Described))
        items.append({**child.attrib, "value": value})
    return items


def _xml_image(element: Element) -> dict[str, Any]:
    return {
        "image": element.get("source", ""),
        "imagedata": element.findtext("data", ""),
        "transparentcolor": element.get("trans", ""),
    }


def _xml_data(element: Element) -> dict[str, Any]:
    def content(holder: Element) -> str | list[str]:
        if element.get("encoding"):
            return holder.text or ""
        return [tile.get("gid", "0") for tile in holder.iterfind("tile")]

    chunks = [{**chunk.attrib, "data": content(chunk)} for chunk in element.iterfind("chunk")]
    coding = {name: element.get(name, "") for name in ("encoding", "compression")}
    return coding | ({"chunks": chunks} if chunks else {"data": content(element)})


def _xml_points(element: Element) -> dict[str, Any]:
    pairs = (pair.partition(",") for pair in element.get("points", "").split())
    return {element.tag: [{"x": x, "y": y} for x, _, y in pairs]}


_PARTS: dict[str, Callable[[Element], dict[str, Any]]] = {
    "properties": lambda element: {"properties": _xml_properties(element)},
    "animation": lambda element: {"animation": [f.attrib for f in element.iterfind("frame")]},
    "tileoffset": lambda element: {"tileoffset": element.attrib},
    "ellipse": lambda _: {"ellipse": True},
    "point": lambda _: {"point": True},
    "polygon": _xml_points,
    "polyline": _xml_points,
    "image": _xml_image,
    "data": _xml_data,
}
