"""The whole scene in a corner, with the view's frame on it."""

import numpy as np
from PIL import Image

from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.viewer import cards
from isogl.viewer.events import Point
from isogl.viewer.overlay import Mark, Panel, clipped, haloed, loops


class Minimap:
    """A picture and its projection, shrunk into the top right corner of a window.

    height: that of the ground on which clicks and the frame lie.
    """

    def __init__(
        self, pixels: Array, projection: Projection, height: float, window: Size, em: int
    ) -> None:
        image, padding = Image.fromarray(pixels), em // 3
        width = max(min(18 * em, window[0] // 3), 8)
        size = width, round(width * image.height / image.width)
        small = np.array(image.resize(size, Image.Resampling.BOX))
        self._panel = Panel(
            cards.framed(small, em, padding), window[0] - width - 2 * padding - em, em
        )
        self._inside = self._panel.rect.grown(-padding)
        self._projection = projection.zoomed(width / image.width).panned(*self._inside[:2])
        self._height, self._window, self._line = height, window, em / 9

    @property
    def rect(self) -> Rect:
        return self._panel.rect

    def holds(self, point: Point) -> bool:
        left, top, right, bottom = self.rect
        return left <= point[0] < right and top <= point[1] < bottom

    def world_at(self, point: Point) -> Array:
        """The ground under a point of the window, which is kept within the map."""
        return self._projection.unproject(
            np.clip(point, self._inside[:2], self._inside[2:]), self._height
        )

    def marks(self, projection: Projection) -> list[Mark]:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self._window
        frame = self._projection.project(projection.unproject(corners, self._height))
        # Edges that are off the map line its rim, so that there is always a frame to see.
        if projection.yaw % 90 == self._projection.yaw % 90:
            frame = frame.clip(self._inside[:2], self._inside[2:])
        edges = clipped(loops(frame[None]), self._inside.grown(1))
        return [self._panel, *haloed(edges, cards.ACCENT, self._line)]
