"""Joining a colour bar to the right of a picture."""

from collections.abc import Iterable, Iterator

import numpy as np

from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size
from isogl.style import Style


class Sidebar:
    """The panel beside a picture of `size`. It has no width if it is unwanted or has no data."""

    def __init__(self, scene: Scene, size: Size, style: Style, wanted: bool) -> None:
        self._panel: Array | None = None
        if wanted:
            from isogl.writers.legend import legend_image

            self._panel = legend_image(scene, size[1], style)
        self.size = size if self._panel is None else (size[0] + self._panel.shape[1], size[1])
        """That of the picture and the panel together."""

    def join(self, rows: Array, top: int = 0) -> Array:
        """Rows of the picture, from row `top` down, with the panel's."""
        if self._panel is None:
            return rows
        return np.hstack([rows, self._panel[top : top + len(rows)]])

    def join_bands(self, bands: Iterable[Array]) -> Iterator[Array]:
        top = 0
        for band in bands:
            yield self.join(band, top)
            top += len(band)
