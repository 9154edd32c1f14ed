"""Joining a colour bar to the right of a picture."""

from collections.abc import Iterable, Iterator

import numpy as np

from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.style import Style

_STRIP = 256
"""Rows that are joined at a time. Joining copies them."""


class Sidebar:
    """The panel beside a picture of `size`. It has no width if it is unwanted or has no data."""

    def __init__(self, scene: Scene, size: Size, style: Style, wanted: bool) -> None:
        self._bars = []
        if wanted:
            from isogl.writers.legend import color_bars

            self._bars = color_bars(scene, size[1], style)
        self.size = size[0] + sum(bar.width for bar in self._bars), size[1]
        """That of the picture and the panel together."""

    def join(self, rows: Array, top: int = 0) -> Array:
        """Rows of the picture, from row `top` down, with the panel's."""
        if not self._bars:
            return rows
        return np.hstack([rows, *(bar.rows(top, len(rows)) for bar in self._bars)])

    def join_bands(self, bands: Iterable[Array]) -> Iterator[Array]:
        top = 0
        for band in bands:
            step = _STRIP if self._bars else len(band)
            for start in range(0, len(band), step):
                yield self.join(band[start : start + step], top + start)
            top += len(band)
