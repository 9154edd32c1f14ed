"""Telling the rows that change in every frame from those that stand still."""

import numpy as np

from isogl.space.arrays import Array, distinct

_FEWEST = 8
"""Fewer movers are quicker to redraw with their surroundings than to keep a still layer for."""
_PATIENCE = 120
"""Frames with changes after which a mover that has had none counts as still again."""
_NONE = np.empty(0, np.int64)


class Movers:
    """Rows become movers when they change in two frames running."""

    def __init__(self) -> None:
        self.rows = _NONE
        self._previous = _NONE
        self._active = _NONE
        self._frame = 0

    def observe(self, changed: Array) -> Array:
        """Note a frame's changed rows. Returns those that have become, or ceased to be, movers."""
        if len(changed) < _FEWEST and not len(self.rows):
            self._previous = _NONE
            return _NONE
        before, changed = self.rows, distinct(changed)
        previous, self._previous = self._previous, changed
        self._frame += 1
        if not np.array_equal(changed, self._active):
            self._active = np.union1d(self._active, changed[np.isin(changed, before)])
        if not np.array_equal(changed, before):
            again = np.intersect1d(changed, previous, assume_unique=True)
            if len(before) or len(again) >= _FEWEST:
                self.rows, self._active = np.union1d(before, again), np.union1d(self._active, again)
        if self._frame % _PATIENCE == 0:
            self.rows, self._active = self._active, _NONE
        return _NONE if self.rows is before else np.setxor1d(before, self.rows, assume_unique=True)
