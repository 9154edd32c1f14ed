"""One texture that holds the pictures in use."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from isogl.errors import DriverError
from isogl.geometry.billboards import Picture
from isogl.space.arrays import Array

_SMALLEST_SIDE = 512
LARGEST_SIDE = 8192
"""The bound on the atlas: 256 MB."""


class Atlas:
    """Pictures packed on shelves. When it is full it grows, or starts afresh."""

    def __init__(self, gl: moderngl.Context, largest_side: int) -> None:
        self._gl = gl
        self._largest = min(largest_side, LARGEST_SIDE)
        self.texture: moderngl.Texture | None = None
        self._places: WeakKeyDictionary[Picture, dict[int, tuple[int, int]]] = WeakKeyDictionary()
        self._x = self._y = self._shelf = 0

    def release(self) -> None:
        if self.texture:
            self.texture.release()
        self.texture = None

    def place(self, pictures: Sequence[Picture], levels: Sequence[int]) -> Array | None:
        """The (n, 2) places of pictures' painted parts, or None if they cannot all be held at once.

        levels: each picture's colours are averaged over squares of 2 ** level texels.
        """
        wanted = list(zip(pictures, levels, strict=True))
        fresh = False
        while self.texture is None or not self._add_missing(wanted):
            side = self.texture.width if self.texture else _SMALLEST_SIDE // 2
            if fresh and side >= self._largest:
                if len(wanted) == 1:
                    raise DriverError(
                        f"this driver cannot hold {pictures[0]!r}; its limit is {side} px"
                    )
                return None
            # What dead pictures took is won back first.
            crowded = fresh or len(self._places) > len(wanted) or self.texture is None
            self._start(min(side * 2, self._largest) if crowded else side)
            fresh = True
        return np.array([self._places[picture][level] for picture, level in wanted])

    def _start(self, side: int) -> None:
        self.release()
        self.texture = self._gl.texture((side, side), 4)
        self.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._places.clear()
        self._x = self._y = self._shelf = 0

    def _add_missing(self, wanted: list[tuple[Picture, int]]) -> bool:
        assert self.texture
        missing = [(p, level) for p, level in wanted if level not in self._places.get(p, ())]
        spots = []
        for picture, _ in (
            missing := sorted(missing, key=lambda m: m[0].painted[1] - m[0].painted[3])
        ):
            left, top, right, bottom = picture.painted
            width, height = right - left, bottom - top
            if self._x + width > self.texture.width:
                self._x, self._y, self._shelf = 0, self._y + self._shelf, 0
            if width > self.texture.width or self._y + height > self.texture.height:
                return False
            spots.append((self._x, self._y, width, height))
            self._x, self._shelf = self._x + width, max(self._shelf, height)
        for (picture, level), spot in zip(missing, spots, strict=True):
            left, top, right, bottom = picture.painted
            if right > left:
                self.texture.write(
                    _averaged(picture.pixels[top:bottom, left:right], 1 << level), spot
                )
            self._places.setdefault(picture, {})[level] = spot[:2]
        return True


def _averaged(pixels: Array, width: int) -> Array:
    """Pixels whose colours are averaged, by alpha, over squares of that width.

    The size and the alpha stay. So tiles that fit still fit exactly when seen from far out, and
    nothing bleeds in from a neighbour in the atlas.
    """
    if width == 1:
        return np.ascontiguousarray(pixels)
    sums = pixels.astype(np.float64)
    sums[..., :3] *= sums[..., 3:]
    for _ in range(2):
        running = np.concatenate([0 * sums[:1], np.cumsum(sums, axis=0)])
        first = np.arange(len(sums)) - width // 2
        sums = (running[(first + width).clip(max=len(sums))] - running[first.clip(min=0)]).swapaxes(
            0, 1
        )
    averaged = pixels.copy()
    averaged[..., :3] = sums[..., :3] / np.maximum(sums[..., 3:], 1) + 0.5
    return averaged
