"""From a scene file's text to checked nodes, with mistakes told by their place."""

import json
import re
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from reprlib import repr as brief
from typing import Any, get_args

import msgspec

from isogl.errors import IsoglError
from isogl.formats.scene_file import schema

_UNDER_KEY = {
    "view": schema.Projection,
    "shading": schema.Shading,
    "options": schema.Options,
    "tileset": schema.Tile,
    "objects": schema.MapObject,
}
_TYPES_UNDER_KEY = {
    "grid": ("DiamondGrid", "StaggeredGrid"),
    "layers": ("TileLayer", "ObjectLayer", "ImageLayer"),
}
_SHAPE_TYPES = [kind.__name__ for kind in get_args(schema.AnyShape)]


def parse_json(text: bytes) -> dict[str, Any]:
    try:
        content = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise IsoglError(f"{place}: this is not valid JSON: {_syntax_problem(error)}") from None
    except UnicodeDecodeError as error:
        line = text.count(b"\n", 0, error.start) + 1
        raise IsoglError(f"line {line}: this is not Unicode text; save it as UTF-8") from None
    except ValueError:
        raise IsoglError("a number has thousands of digits") from None
    if not isinstance(content, dict):
        raise IsoglError('a scene file is a JSON object with "version" and "shapes"')
    return content


def _syntax_problem(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*", "#")):
        return "it has no comments"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "no comma may follow the last item"
    return error.msg.removesuffix(" at") if after else "it ends too soon"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise IsoglError(f"the key {brief(key)} is given twice in {brief(content)}")
    return content


def parse_scene(content: dict[str, Any]) -> schema.Scene:
    if isinstance(version := content.get("version"), int) and version > schema.VERSION:
        raise IsoglError(
            f"it is a scene of version {version}, and this isogl reads up to version "
            f"{schema.VERSION}; install a newer isogl"
        )
    try:
        return _convert(content, schema.Scene, "$")
    except IsoglError:
        # msgspec's paths leave out the keys of tables, so look for the mistake in each entry.
        for table, kind in (("models", schema.Model), ("arrays", schema.StoredArray)):
            entries = content.get(table)
            for name, entry in entries.items() if isinstance(entries, dict) else ():
                _convert(entry, kind, f"$.{table}.{name}")
        raise


def _convert(content: Any, kind: Any, root: str) -> Any:
    try:
        return msgspec.convert(content, kind)
    except UnicodeEncodeError as error:
        raise IsoglError(f"{root}: {brief(error.object)} is not Unicode text") from None
    except msgspec.ValidationError as error:
        parts = re.fullmatch(r"(.*?)(?: - at `\$([^`]*)`)?", str(error), re.DOTALL)
        assert parts
        problem, path = parts[1], parts[2] or ""
        if "..." not in path:
            problem = _explained(problem, path, content, kind)
        raise IsoglError(f"{root}{path}: {problem}") from None


def _explained(problem: str, path: str, content: Any, kind: Any) -> str:
    steps = [int(step) if step.isdigit() else step for step in re.findall(r"[\w$]+", path)]
    for step in steps:
        content = content[step]
    keys = ["", "", *(step for step in steps if isinstance(step, str))]
    if keys[-1] == "type" and isinstance(content, str):
        return unknown("type", content, _TYPES_UNDER_KEY.get(keys[-2], _SHAPE_TYPES))
    if stray := re.fullmatch("Object contains unknown field `(.*)`", problem, re.DOTALL):
        node = _UNDER_KEY.get(keys[-1], schema.Reference) if steps else kind
        if stray[1] != "type":
            node = schema.NODES.get(str(content.get("type")), node)
        return unknown("key", stray[1], node.__struct_encode_fields__)
    problem = problem.replace("Object missing required field", "it lacks the key")
    return problem[:1].lower() + problem[1:].replace("`", "'")


def unknown(what: str, word: str, known: Collection[str]) -> str:
    """The message for a word that is not one of those known, with the likely one."""
    spellings = {name.lower(): name for name in known}
    for likely in get_close_matches(word.lower()[:100], spellings, 1, 0.5):
        return f"unknown {what} {brief(word)}; did you mean {spellings[likely]!r}?"
    return f"unknown {what} {brief(word)}; the {what}s are {', '.join(list(known)[:20]) or 'none'}"
