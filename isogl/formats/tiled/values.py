"""Colours and properties, which all of Tiled's files spell alike."""

import re
from contextlib import suppress
from reprlib import repr as brief
from typing import Any

import msgspec

from isogl.errors import IsoglError
from isogl.formats.tiled import schema
from isogl.shapes.colors import as_color

_PROPERTY_TYPES = {"int": int, "object": int, "float": float, "bool": bool}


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
    kind, value = _PROPERTY_TYPES[item.type], item.value or 0
    if isinstance(value, str) and kind is not bool:
        with suppress(ValueError):  # Python reads more spellings than JSON has, such as .5 and 007
            return kind(value)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        problem = f"{brief(item.value)} is no {item.type}"
        raise IsoglError(f"property {brief(item.name)}: {problem}") from None
