"""Checks for fields that hold plain Python values, and not arrays."""

from collections.abc import Callable, Mapping
from reprlib import repr as brief
from typing import Any, TypeAlias

import numpy as np

from isogl import limits
from isogl.errors import IsoglError

Parser: TypeAlias = Callable[[Any, str], Any]
"""From a value and its field's name to what is stored."""


def instance_of(*kinds: type) -> Parser:
    def parse(value: Any, name: str) -> Any:
        if not isinstance(value, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise IsoglError(f"{name} must be of the type {wanted}, not {brief(value)}")
        return value

    return parse


def tuple_of(parse_item: Parser, count: int | None = None) -> Parser:
    def parse(value: Any, name: str) -> tuple[Any, ...]:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(items, list | tuple | set | frozenset) or count not in (None, len(items)):
            wanted = "a list" if count is None else f"{count} values"
            raise IsoglError(f"{name} must be {wanted}, not {brief(value)}")
        return tuple(parse_item(item, name) for item in items)

    return parse


def optional(parse: Parser) -> Parser:
    """A parser that also lets None through."""
    return lambda value, name: None if value is None else parse(value, name)


def copy_properties(value: Any, name: str = "properties", depth: int = 0) -> Any:
    """Plain values in dicts and tuples, sharing nothing with what was given."""
    limits.check_limit("levels of properties", depth, limits.NESTING)
    if isinstance(value, Mapping):
        return {_text(key, name): copy_properties(value[key], name, depth + 1) for key in value}
    if depth and isinstance(value, list | tuple):
        return tuple(copy_properties(item, name, depth + 1) for item in value)
    return (_plain if depth else instance_of(dict))(value, name)


_text = instance_of(str)
_plain = instance_of(str, int, float, type(None))
