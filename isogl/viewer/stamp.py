"""Drawing images: the one way in which the window's pixels are moved about."""

from typing import Any, NamedTuple

import moderngl
import numpy as np

from isogl.gl.device import Device, Mesh
from isogl.gl.programs import Program
from isogl.space.arrays import Array
from isogl.space.boxes import Rect


class Sheet(NamedTuple):
    """An image, and the (3, 2) places of its top right, bottom left and top left corners."""

    image: moderngl.Texture
    corners: Array

    @classmethod
    def over(cls, image: moderngl.Texture, rect: Rect) -> "Sheet":
        return cls(image, np.take(rect, [(2, 1), (0, 3), (0, 1)]))

    @classmethod
    def at(cls, image: moderngl.Texture, left: int, top: int) -> "Sheet":
        """Pixel for pixel."""
        return cls.over(image, Rect(0, 0, *image.size).moved(left, top))


class Stamp:
    """Draws where a device aims. Pixels are counted from the top left, in a window too."""

    def __init__(self, device: Device, *features: str) -> None:
        self._gl = device.gl
        self._program = Program(self._gl, "viewer_image", frozenset(features), covers=False)
        self._quad = Mesh(self._gl, []).bound_to(self._program, None)

    def draw(self, sheet: Sheet, **uniforms: Any) -> None:
        image, corners = sheet
        viewport = self._gl.fbo.viewport
        to_clip = (corners - viewport[:2]) / viewport[2:] * 2 - 1
        to_clip[:2] -= to_clip[2]
        if self._gl.fbo is self._gl.screen:
            to_clip[:, 1] *= -1
        self._program.set({"image": image, "to_clip": tuple(to_clip.ravel().tolist()), **uniforms})
        self._quad.render(moderngl.TRIANGLE_STRIP, 4)
