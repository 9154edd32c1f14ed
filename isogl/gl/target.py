"""Textures that are drawn into."""

from collections.abc import Iterable

import moderngl
import numpy as np

from isogl.errors import DriverError
from isogl.gl.context import Context
from isogl.gl.stage import OVERSCAN
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect

_FORMATS = {  # components and moderngl type
    "color": (4, "f1"),
    "finished": (4, "f1"),  # the colour with straight alpha, where maps leave it premultiplied
    "order": (1, "u4"),  # the row that a pixel shows, plus 1
    "surface": (2, "u4"),  # see surface.glsl
    "film": (4, "nu2"),  # translucent things; 8 bits would lose the faint ones
    "layer": (4, "nu2"),
    "tangle": (4, "nu2"),
    "peeled": (4, "u4"),
    "peeling": (4, "u4"),
}
_DEPTH_FORMAT = 1, "f4"
ORDERED = "color", "order"
MARKED = *ORDERED, "surface"
_BAND = 64
"""Rows that are copied at a time."""


def marks_of(names: tuple[str, ...]) -> list[str]:
    """The features of emit.glsl that fill these textures."""
    return [name.upper() for name in names if name != "color"]


class Target:
    """Named textures of one size, top row first. Each is made when first asked for."""

    def __init__(self, context: Context, size: Size) -> None:
        self._context, self._gl = context, context.gl
        self.size = size
        self.rect = Rect(0, 0, *size)
        self.textures: dict[str, moderngl.Texture] = {}
        self._framebuffers: dict[tuple[str, ...], moderngl.Framebuffer] = {}
        self._shuttle: moderngl.Buffer | None = None

    def __getitem__(self, name: str) -> moderngl.Texture:
        if name not in self.textures:
            if name.endswith("depth"):
                texture = self._gl.depth_texture(self.size)
                texture.compare_func = ""
            else:
                components, dtype = _FORMATS[name]
                texture = self._gl.texture(self.size, components, dtype=dtype)
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            self.textures[name] = texture
        return self.textures[name]

    def framebuffer(self, *names: str) -> moderngl.Framebuffer:
        """The framebuffer with these textures; a depth texture's name ends in "depth"."""
        if names not in self._framebuffers:
            colors = [self[name] for name in names if not name.endswith("depth")]
            depth = next((self[name] for name in names if name.endswith("depth")), None)
            try:
                framebuffer = self._gl.framebuffer(colors, depth)
            except moderngl.Error as error:
                width, height = self.size
                cause = f"{self._gl.error}: {error}"
                raise DriverError(f"cannot draw at {width}x{height} px ({cause})") from error
            framebuffer.viewport = self.rect.grown(OVERSCAN).viewport
            self._framebuffers[names] = framebuffer
        return self._framebuffers[names]

    def read(self, name: str, rect: Rect) -> Array:
        """A rectangle of the depth as (h, w, 1) float32, or of marks as (h, w, n) uint32."""
        components, dtype = _FORMATS.get(name, _DEPTH_FORMAT)
        values = np.empty((*rect.size[::-1], components), dtype)
        self.read_into(values, name, rect)
        return values

    def read_into(self, out: Array | moderngl.Buffer, name: str, rect: Rect) -> None:
        """Copy a rectangle of a texture into a contiguous array, or a buffer."""
        components, dtype = _FORMATS.get(name, _DEPTH_FORMAT)
        attachment = 0 if name in _FORMATS else -1
        self.framebuffer(name).read_into(out, rect.viewport, components, attachment, dtype=dtype)

    def copy(self, names: Iterable[str], rect: Rect, to: "Target", x: int, y: int) -> None:
        """Copy a rectangle of some textures, moved by (x, y), without leaving the GPU."""
        # Kept, since fresh memory takes ten times as long to fill.
        buffer = self._shuttle = self._shuttle or self._gl.buffer(reserve=self.size[0] * _BAND * 4)
        bands = rect.split(self.size[0], _BAND)
        for name in self.textures.keys() & names:
            for band in bands[:: -1 if y > 0 else 1]:  # so that none is overwritten unread
                self.read_into(buffer, name, band)
                to[name].write(buffer, band.moved(x, y).viewport)

    def release(self) -> None:
        self._context.home.use()  # moderngl goes back to the last framebuffer after making one
        for resource in (*self._framebuffers.values(), *self.textures.values(), self._shuttle):
            if resource:
                resource.release()
        self._shuttle = None
        self._framebuffers.clear()
        self.textures.clear()


class Scratch:
    """A target for passing use, which grows to the largest size that has been asked for."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._target = Target(context, (0, 0))

    def at_least(self, size: Size, spare: int = 0) -> Target:
        """spare: rows to add when it grows, since growing takes long."""
        width, height = self._target.size
        if size[0] > width or size[1] > height:
            self._target.release()
            self._target = Target(
                self._context, (max(size[0], width), max(size[1] + spare, height))
            )
        return self._target

    def release(self) -> None:
        self._target.release()
