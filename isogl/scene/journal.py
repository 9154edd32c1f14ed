"""The record from which each renderer learns what has changed since it last drew."""

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from isogl.space.arrays import Array
from isogl.space.boxes import enclose

_MOST_BOXES = 100_000
_MOST_IN_ONE = 40_000
_NO_ROWS = np.empty(0, np.int64)


class Change(NamedTuple):
    """A part of the world that looks different."""

    boxes: Array
    """(n, 6). With `rows`: their boxes before, then their boxes after."""
    rows: Array = _NO_ROWS
    """The rows that were rewritten, if that is what happened."""


class Journal:
    """The latest changes. A reader that has fallen further behind must draw everything."""

    def __init__(self) -> None:
        self.version = 0
        self._changes: deque[Change] = deque()
        self._boxes = 0

    def record(self, change: Change) -> None:
        if len(change.boxes) > _MOST_IN_ONE:
            change = Change(enclose(change.boxes)[None])
        self.version += 1
        self._changes.append(change)
        self._boxes += len(change.boxes) + 2
        while self._boxes > _MOST_BOXES:
            self._boxes -= len(self._changes.popleft().boxes) + 2

    def record_everything(self) -> None:
        self.version += 1
        self._changes.clear()
        self._boxes = 0

    def since(self, version: int) -> list[Change] | None:
        """The changes after a version, or None if they are no longer known."""
        count = self.version - version
        return None if count > len(self._changes) else list(islice(reversed(self._changes), count))
