"""Maps, tilesets and templates from their files."""

from pathlib import Path
from reprlib import repr as brief
from typing import Any, TypeVar

import msgspec

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.source import naming, read_bytes
from isogl.formats.tiled import schema
from isogl.formats.tiled.xml_tree import xml_tree

LARGEST_DOCUMENT = 2**29
"""Bytes in one map, tileset or template."""

Document = TypeVar("Document", schema.Map, schema.Tileset, schema.Template)

_JSON_SUFFIXES = {".json", ".tmj", ".tsj", ".tj"}


def read_document(path: Path, kind: type[Document]) -> Document:
    wanted = kind.__name__.lower()
    data = read_bytes(path, LARGEST_DOCUMENT)
    with naming(path):
        try:
            tree = _json(data) if path.suffix.lower() in _JSON_SUFFIXES else xml_tree(data)
            if isinstance(tree, dict) and (found := tree.get("type", wanted)) != wanted:
                raise IsoglError(f"this is no Tiled {wanted}, but a {brief(found)}")
            return msgspec.convert(tree, kind, strict=False)
        except msgspec.ValidationError as error:
            raise IsoglError(f"not a valid Tiled {wanted}: {error}") from None
        except RecursionError:
            raise IsoglError(f"it nests deeper than the limit of {limits.NESTING}") from None


def _json(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data.decode("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise IsoglError(f"not valid UTF-8 JSON: {error}") from None
