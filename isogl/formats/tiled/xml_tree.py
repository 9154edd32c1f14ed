"""Tiled's XML, brought into the form of its JSON."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from isogl.errors import IsoglError
from isogl.formats.tiled import schema
from isogl.formats.tiled.values import properties

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_REALS = {"x", "y", "width", "height", "offsetx", "offsety", "opacity", "rotation"}


def xml_tree(data: bytes) -> dict[str, Any]:
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise IsoglError("XML entities are not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        raise IsoglError(f"not valid XML: {error}") from None
    return _as_json(root) | {"type": root.tag}


def _as_json(element: Element) -> dict[str, Any]:
    """An element as Tiled's JSON has it, but with text for most numbers."""
    tree = _with_reals(element.attrib)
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


def _with_reals(attributes: dict[str, str]) -> dict[str, Any]:
    """XML may spell a number as JSON does not, such as .5 or +3."""
    tree: dict[str, Any] = dict(attributes)
    for name in _REALS.intersection(tree):
        with suppress(ValueError):
            tree[name] = float(tree[name])
    return tree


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
    return {element.tag: [_with_reals({"x": x, "y": y}) for x, _, y in pairs]}


_PARTS: dict[str, Callable[[Element], dict[str, Any]]] = {
    "properties": lambda element: {"properties": _xml_properties(element)},
    "animation": lambda element: {"animation": [f.attrib for f in element.iterfind("frame")]},
    "tileoffset": lambda element: {"tileoffset": _with_reals(element.attrib)},
    "ellipse": lambda _: {"ellipse": True},
    "point": lambda _: {"point": True},
    "polygon": _xml_points,
    "polyline": _xml_points,
    "image": _xml_image,
    "data": _xml_data,
}
