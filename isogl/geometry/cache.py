"""A cache with a bound."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class BoundedCache(Generic[Key, Value]):
    """Holds up to `limit` bytes, and drops what was used least recently."""

    def __init__(self, limit: int, release: Callable[[Value], object] = lambda _: None) -> None:
        self._limit = limit
        self._release = release
        self._items: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._held = 0

    def get(self, key: Key) -> Value | None:
        item = self._items.get(key)
        if item is None:
            return None
        self._items.move_to_end(key)
        return item[0]

    def put(self, key: Key, value: Value, nbytes: int) -> Value:
        self.drop(key)
        while self._items and self._held + nbytes > self._limit:
            self.drop(next(iter(self._items)))
        self._items[key] = value, nbytes
        self._held += nbytes
        return value

    def drop(self, key: Key) -> None:
        if (item := self._items.pop(key, None)) is not None:
            self._held -= item[1]
            self._release(item[0])

    def clear(self) -> None:
        for key in list(self._items):
            self.drop(key)
