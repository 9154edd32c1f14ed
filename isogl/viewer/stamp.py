"""Drawing images: the one way in which the window's pixels are moved about."""

from typing import Any

import moderngl
import numpy as np

from isogl.gl.device import Device, Mesh
from isogl.gl.programs import Program
from isogl.space.arrays import Array


class Stamp:
    """Draws where a device aims. Pixels are counted from the top left, in a window too."""

    def __init__(self, device: Device, *features: str) -> None:
        self._gl = device.gl
        self._program = Program(self._gl, "viewer_image", frozenset(features), covers=False)
        self._quad = Mesh(self._gl, []).bound_to(self._program, None)

    def at(self, image: moderngl.Texture, left: int, top: int, **uniforms: Any) -> None:
        """Pixel for pixel."""
        corners = np.array([(image.width, 0), (0, image.height), (0, 0)]) + (left, top)
        self.onto(image, corners, **uniforms)

    def onto(self, image: moderngl.Texture, corners: Array, **uniforms: Any) -> None:
        """corners: (3, 2), where the image's top right, bottom left and top left go."""
        viewport = self._gl.fbo.viewport
        to_clip = (corners - viewport[:2]) / viewport[2:] * 2 - 1
        to_clip[:2] -= to_clip[2]
        if self._gl.fbo is self._gl.screen:
            to_clip[:, 1] *= -1
        self._program.set({"image": image, "to_clip": tuple(to_clip.ravel().tolist()), **uniforms})
        self._quad.render(moderngl.TRIANGLE_STRIP, 4)
