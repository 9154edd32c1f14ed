"""Targets into which Mesa's software rasteriser blends rectangles several times as fast.

It takes that path only for textures that are stored as BGRA, which moderngl cannot ask for. Their
bytes are moved as they are, so to a shader red and blue are swapped.
"""

import ctypes

from isogl.gl.pacing import libgl
from isogl.gl.target import Scratch, Target
from isogl.space.arrays import Array, Size
from isogl.space.boxes import Rect

_TEXTURE_2D, _RGBA, _BGRA_BYTES = 0x0DE1, 0x1908, (0x80E1, 0x1401)


class BgraScratch(Scratch):
    """A scratch target whose colour is stored as BGRA."""

    def at_least(self, size: Size, spare: int = 0) -> Target:
        target = super().at_least(size, spare)
        if "color" not in target.textures:
            target["color"].use()
            # Given no size for its channels, Mesa stores a texture as its data would come.
            libgl().glTexImage2D(_TEXTURE_2D, 0, _RGBA, *target.size, 0, *_BGRA_BYTES, None)
        return target


def write(target: Target, rect: Rect, pixels: Array) -> None:
    target["color"].use()
    address = ctypes.c_void_p(pixels.ctypes.data)
    libgl().glTexSubImage2D(_TEXTURE_2D, 0, *rect.viewport, *_BGRA_BYTES, address)


def read_into(pixels: Array, target: Target, rect: Rect) -> None:
    target.framebuffer("color").use()
    libgl().glReadPixels(*rect.viewport, *_BGRA_BYTES, ctypes.c_void_p(pixels.ctypes.data))
