"""Rendering without a window."""

import weakref
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple, Self

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.gl.canvas import Canvas
from isogl.gl.compositor import Compositor
from isogl.gl.device import headless_device
from isogl.gl.passes import Marker, decode_marks
from isogl.gl.target import Target
from isogl.scene.framing import frame
from isogl.scene.scene import Scene
from isogl.space.arrays import Array, Size, as_size
from isogl.space.boxes import Rect
from isogl.space.projection import Projection
from isogl.style import Style, as_style

_PART = 2048
"""A large picture is drawn in parts of at most this many pixels a side."""
_BAND_PIXELS = 1 << 23


class Renderer:
    """Draws frames of one size offscreen, and keeps the last, so that the next costs only what
    has changed. Any number can be alive, and any thread may use them."""

    def __init__(self, size: Size, style: Style | str | None = None) -> None:
        self._size, self._style = as_size(size), as_style(style)
        self._device = headless_device()
        with self._device.context as context:
            self._canvas = Canvas(self._device, self._size, self._style)
        self._has_frame = False
        self._finalizer = weakref.finalize(self, context.later, self._canvas.release)

    @property
    def size(self) -> Size:
        return self._size

    @property
    def style(self) -> Style:
        return self._style

    def draw(self, scene: Scene, projection: Projection | None = None) -> None:
        """Finish a frame. With no projection it is the scene's own, or else a fitted one."""
        with self._device.context as context:
            self._draw(scene, projection)
            context.gl.finish()

    def read(self, out: Array | None = None) -> Array:
        """The last frame as (h, w, 4) uint8: in a new array, or in `out`."""
        with self._device.context:
            return self._read(self._checked(out))

    def render(
        self, scene: Scene, projection: Projection | None = None, out: Array | None = None
    ) -> Array:
        """`draw`, then `read`."""
        out = self._checked(out)
        with self._device.context:
            self._draw(scene, projection)
            return self._read(out)

    def close(self) -> None:
        """Free the GPU's memory now. Closing again does nothing."""
        with self._device.context:
            if self._finalizer.detach():
                self._canvas.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _draw(self, scene: Scene, projection: Projection | None) -> None:
        self._refuse_closed()
        if not isinstance(scene, Scene):
            raise IsoglError(f"a Renderer draws a Scene, not a {type(scene).__name__}; see load()")
        projection = scene.projection if projection is None else projection
        if not isinstance(projection, Projection):
            _, projection = frame(scene, self._size, projection, self._style.margin)
        self._has_frame = False
        self._canvas.draw(scene, projection)
        self._has_frame = True

    def _read(self, out: Array) -> Array:
        self._refuse_closed()
        if not self._has_frame:
            raise IsoglError("there is no frame to read; call draw first")
        pixels = out if out.flags.c_contiguous else np.empty(out.shape, np.uint8)
        self._canvas.read(pixels)
        if pixels is not out:
            out[:] = pixels
        return out

    def _checked(self, out: Array | None) -> Array:
        shape = (self._size[1], self._size[0], 4)
        if out is None:
            return np.empty(shape, np.uint8)
        if not isinstance(out, np.ndarray) or out.shape != shape or out.dtype != np.uint8:
            raise IsoglError(f"out must be a uint8 array of shape {shape}")
        if not out.flags.writeable:
            raise IsoglError("out is read-only")
        return out

    def _refuse_closed(self) -> None:
        if not self._finalizer.alive:
            raise IsoglError("this Renderer is closed")


class Passes(NamedTuple):
    """Images of one view, pixel for pixel. All but the colour show what a pick would find."""

    color: Array
    """(h, w, 4) uint8, flat"""
    depth: Array
    """(h, w) float64 world z, which rises toward the viewer; NaN where there is nothing"""
    normal: Array
    """(h, w, 3) float32 world normals; zeros where there is nothing"""
    id: Array
    """(h, w) int64 shape ids; -1 where there is nothing"""
    index: Array  # type: ignore[assignment]  # hides tuple.index
    """(h, w) int64 element numbers, or flat C-order indices into a grid's array; else -1"""


def render(
    scene: Any,
    size: Size | None = None,
    projection: Projection | None = None,
    style: Style | str | None = None,
) -> Array:
    """One (h, w, 4) uint8 image of a scene, or of anything that `load` takes.

    Size alone: fitted. Projection alone: the image just holds the scene. Both: as told. Neither:
    as for the scene's own projection if it has one, else fitted to 1920x1080.
    """
    style = as_style(style)
    scene, size, projection = _request(scene, size, projection, style)
    image = np.empty((size[1], size[0], 4), np.uint8)
    with closing(_Parts(scene, projection, style, size)) as parts:
        parts.fill(image, 0)
    return image


def render_bands(
    scene: Scene, size: Size, projection: Projection, style: Style | str | None = None
) -> Generator[Array]:
    """A picture of any size as (rows, w, 4) bands from the top down, each a new array."""
    width, height = as_size(size)
    rows = min(max(_BAND_PIXELS // width, 1), height, _PART)
    with closing(_Parts(scene, projection, as_style(style), (width, rows))) as parts:
        for top in range(0, height, rows):
            yield parts.fill(np.empty((min(rows, height - top), width, 4), np.uint8), top)


def render_passes(
    scene: Any, size: Size | None = None, projection: Projection | None = None
) -> Passes:
    """Colour, depth, normal and id images, framed as `render` frames them."""
    scene, size, projection = _request(scene, size, projection, Style())
    shape = size[1], size[0]
    passes = Passes(
        render(scene, size, projection),
        np.empty(shape),
        np.empty((*shape, 3), np.float32),
        np.empty(shape, np.int64),
        np.empty(shape, np.int64),
    )
    device = headless_device()
    with device.context as context, closing(Marker(device)) as marker:
        for rect in Rect(0, 0, *size).split(_PART, _PART):
            marks = marker.marks(scene, projection.view, rect)
            context.check()
            parts = decode_marks(scene, projection.view, rect, *marks)
            for image, part in zip(passes[1:], parts, strict=True):
                image[rect.top : rect.bottom, rect.left : rect.right] = part
    return passes


def _request(
    source: Any, size: Size | None, projection: Projection | None, style: Style
) -> tuple[Scene, Size, Projection]:
    from isogl.formats.load import load

    scene = source if isinstance(source, Scene) else load(source)
    size, projection = frame(scene, size, projection, style.margin)
    limits.check_limit(
        "pixels in memory (export streams more)", size[0] * size[1], limits.IMAGE_PIXELS
    )
    return scene, size, projection


class _Parts:
    """Draws a picture part by part, keeping none."""

    def __init__(self, scene: Scene, projection: Projection, style: Style, size: Size) -> None:
        self._scene, self._view = scene, projection.view
        self._device = headless_device()
        self._compositor = Compositor(self._device, style)
        self._target = Target(self._device.context, (min(size[0], _PART), min(size[1], _PART)))

    def fill(self, image: Array, top: int) -> Array:
        """Draw the rows from `top` down into an array as wide as the picture."""
        for part, pixels in self._windows(image):
            area = Rect(0, 0, *part.size)
            view = self._view.moved(-part.left, -part.top - top)
            whole = pixels if pixels.flags.c_contiguous else np.empty(pixels.shape, np.uint8)
            with self._device.context as context:
                self._compositor.paint(self._scene, view, self._target, area)
                self._target.read_into(whole, "color", area)
                context.check()
            if whole is not pixels:
                pixels[:] = whole
        return image

    def close(self) -> None:
        with self._device.context:
            self._target.release()
            self._compositor.close()

    def _windows(self, image: Array) -> Iterator[tuple[Rect, Array]]:
        for part in Rect(0, 0, image.shape[1], image.shape[0]).split(*self._target.size):
            yield part, image[part.top : part.bottom, part.left : part.right]
