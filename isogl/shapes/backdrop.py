"""What the renderer and the picker ask of a map of painted tiles."""

from typing import Any, Self

from isogl.geometry.billboards import Billboards
from isogl.shapes.base import Shape
from isogl.space.arrays import Array
from isogl.space.boxes import Rect
from isogl.space.view import View


class Backdrop(Shape):
    """Pictures that overlap each other in their own order, and other shapes as their boxes do.

    Its one table row is of the kind MAP.
    """

    @property
    def tile_w(self) -> float:
        """The tile width at which one pixel of its art is one screen pixel."""
        raise NotImplementedError

    def billboards(self, view: View, rect: Rect) -> Billboards:
        """At least the pictures that reach `rect`, in the order of painting."""
        raise NotImplementedError

    def screen_extent(self, view: View) -> Array:
        """Left, top, right and bottom of all that it paints."""
        raise NotImplementedError

    def changed_boxes(self, old: Self, index: Any, before: dict[str, Array]) -> Array | None:
        """(n, 6) flat world boxes that cover on the screen all that an update has changed.

        before: what `field[index]` was, for each field that was assigned to in place.
        Returns None where it is better to draw everything.
        """
        raise NotImplementedError

    def describe(self, tag: int, place: Array) -> tuple[Any, tuple[int, int, int], Any]:
        """The index, cell and value of a hit at a world point on the billboard with that tag."""
        raise NotImplementedError
