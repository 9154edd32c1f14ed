"""Pictures laid on the screen, each standing for a box: sprites, map tiles and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from isogl.geometry.solids import box_crossings
from isogl.space.arrays import Array
from isogl.space.view import View

LEVELS = 16


class Picture:
    """Read-only (h, w, 4) uint8 pixels with straight alpha. Equal pictures are one object."""

    _known: ClassVar["WeakValueDictionary[tuple[Any, ...], Picture]"] = WeakValueDictionary()
    pixels: Array

    def __new__(cls, pixels: Array) -> "Picture":
        data = pixels.tobytes()
        key = (pixels.shape, blake2b(data, digest_size=16).digest())
        picture = cls._known.get(key)
        if picture is None:
            picture = cls._known[key] = super().__new__(cls)
            picture.pixels = np.frombuffer(data, np.uint8).reshape(pixels.shape)
        return picture

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, (self.pixels,)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.pixels, dtype, copy=copy)

    def __repr__(self) -> str:
        return "<Picture {}x{}>".format(*self.size)

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def painted(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the pixels that are not clear."""
        alpha = self.pixels[..., 3]
        xs, ys = np.flatnonzero(alpha.any(0)), np.flatnonzero(alpha.any(1))
        return (int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1) if len(xs) else (0,) * 4

    @cached_property
    def is_soft(self) -> bool:
        """Whether any pixel is neither clear nor opaque."""
        alpha = self.pixels[..., 3]
        return bool(((alpha > 0) & (alpha < 255)).any())

    @cached_property
    def is_hazy(self) -> bool:
        """Whether most of the pixels that it paints are soft, and not only an edge or a shadow."""
        alpha = self.pixels[..., 3]
        return bool(np.count_nonzero(alpha) > 2 * np.count_nonzero(alpha == 255))


@dataclass(frozen=True)
class Billboards:
    """n pictures in the order of painting.

    They are placed in art space, in which an unscaled picture's pixel is one unit and neighbouring
    tiles are whole units apart: `screen = origin + zoom * (corner + axes @ texel)`.
    """

    pictures: Sequence[Picture]
    picture: Array
    """(n,) indices into `pictures`"""
    corner: Array
    """(n, 2) where each picture's own top left corner lies in art space"""
    axes: Array
    """(n, 2, 2) invertible; the columns are the art-space steps for one texel right and down"""
    tint: Array
    """(n, 4) uint8 factors on red, green, blue and alpha"""
    box: Array
    """(n, 6) the world box that each stands for; one of no height lies flat"""
    tag: Array
    """(n,) integers by which their maker knows them"""
    origin: Array
    zoom: Array
    """(2,) screen pixels for a unit of art space, across and down"""
    filters: bool = True
    """Whether pictures that are shrunk are averaged first"""

    def __len__(self) -> int:
        return len(self.picture)

    def take(self, selection: Array | slice) -> "Billboards":
        names = "picture", "corner", "axes", "tint", "box", "tag"
        if isinstance(selection, slice):
            return replace(self, **{name: getattr(self, name)[selection] for name in names})
        # `take` is several times quicker than an index.
        which = np.flatnonzero(selection) if selection.dtype == bool else selection
        return replace(self, **{name: getattr(self, name).take(which, 0) for name in names})

    def are_soft(self) -> Array:
        """Whether each has a pixel that is neither clear nor opaque."""
        is_soft = np.array([picture.is_soft for picture in self.pictures], bool)
        return is_soft[self.picture] | (self.tint[:, 3] < 255)

    def outlines(self) -> Array:
        """(n, 4, 2) screen corners, in order round the painted part of each picture."""
        painted = np.array([picture.painted for picture in self.pictures], float).reshape(-1, 4)
        texels = painted[:, [[0, 1], [2, 1], [2, 3], [0, 3]]][self.picture]
        steps = (
            texels[..., :1] * self.axes[:, None, :, 0] + texels[..., 1:] * self.axes[:, None, :, 1]
        )
        return self.origin + self.zoom * (self.corner[:, None] + steps)

    def extents(self) -> Array:
        """(n, 4) left, top, right and bottom on the screen."""
        painted = np.array([picture.painted for picture in self.pictures], float).reshape(-1, 4)
        left, top, right, bottom = painted.T.take(self.picture, 1)
        extents = np.empty((4, len(self)))
        for axis, (across, down) in enumerate(self.axes.transpose(1, 2, 0)):
            xs, ys = (left * across, right * across), (top * down, bottom * down)
            for row, extreme in ((axis, np.minimum), (axis + 2, np.maximum)):
                steps = self.corner[:, axis] + (extreme(*xs) + extreme(*ys))
                extents[row] = self.origin[axis] + self.zoom[axis] * steps
        return extents.T

    def inverse_axes(self) -> Array:
        """(n, 2, 2) art-space steps to texels."""
        a, b, c, d = self.axes.reshape(-1, 4).T
        return (np.stack([d, -b, -c, a], axis=1) / (a * d - b * c)[:, None]).reshape(-1, 2, 2)

    def filter_levels(self) -> Array:
        """Each picture's colours are to be averaged over squares of 2 ** level texels."""
        a, b, c, d = self.axes.reshape(-1, 4).T
        levels = np.ceil(-np.log2(np.abs(a * d - b * c) * self.zoom.prod()) / 2 - 0.2)
        return levels.clip(0, LEVELS - 1).astype(int) * self.filters

    def covers(self, screen: Array) -> Array:
        """Whether each picture paints its point of (n, 2) or (2,) screen points."""
        art = (screen - self.origin) / self.zoom - self.corner
        texels = np.floor((self.inverse_axes() @ art[..., None])[..., 0])
        covered = np.zeros(len(self), bool)
        for number in np.unique(self.picture):
            picture = self.pictures[number]
            inside = (self.picture == number) & ((texels >= 0) & (texels < picture.size)).all(1)
            x, y = texels[inside].astype(int).T
            covered[inside] = picture.pixels[y, x, 3] > 0
        return covered & (self.tint[:, 3] > 0)

    def heights(self, screen: Array, view: View) -> tuple[Array, Array]:
        """The world z of each picture at its screen point, and whether that is on its box's front.

        Within its box's outline a picture lies on the box's front. Beyond it, it lies in the planes
        of the box's back and floor, so that it still hides what the box hides and no floor cuts it.
        """
        near, far = box_crossings(self.box, view.ground(screen), view.direction)
        entry, leave = near.min(1), far.max(1)
        flat = self.box[:, 5] == self.box[:, 2]
        upright = np.minimum(np.maximum(entry, leave), self.ceilings(self.extents(), view))
        return np.where(flat, self.box[:, 2], upright), ~flat & (entry > leave)

    def ceilings(self, extents: Array, view: View) -> Array:
        """The greatest z of each picture: a back plane seen edge on would take it to any."""
        span = extents[:, 2] - extents[:, 0] + extents[:, 3] - extents[:, 1]
        return self.box[:, 5] + span / view.scale[2]
