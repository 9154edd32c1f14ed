"""How much light a face gets. `shaders/light.glsl` does the same for placed models."""

from dataclasses import dataclass

import numpy as np

from isogl.errors import IsoglError
from isogl.space.arrays import Array, as_float

# Shares of (top, left, right) for a face that looks along +x, +y, +z, -x, -y, -z of the viewer.
_SHARES = np.array([(0, 0, 1), (0, 1, 0), (1, 0, 0), (0.5, 0.5, 0), (0, 0.5, 0.5), (0, 0, 0.75)])
# Lifts products that are a half in decimals, such as 45 * 0.7, over the rounding error.
_HALF = 0.5001


@dataclass(frozen=True)
class Shading:
    """The factors by which a solid's colour is multiplied on its top, left and right faces."""

    top: float = 1.0
    left: float = 0.75
    right: float = 0.55

    def __post_init__(self) -> None:
        for name, value in list(self.__dict__.items()):
            factor = self.__dict__[name] = as_float(value, f"Shading.{name}")
            if not 0 <= factor <= 255:
                raise IsoglError(f"Shading.{name} is {factor:g}; it must be from 0 to 255")

    @property
    def factors(self) -> Array:
        return np.array([self.top, self.left, self.right])


def light_shares(directions: Array, turn: Array) -> Array:
    """(n, 3) shares of top, left and right for faces lit along (n, 3) world unit vectors."""
    seen = np.column_stack([directions[:, :2] @ turn.T, directions[:, 2]])
    return np.maximum(np.concatenate([seen, -seen], axis=1), 0) ** 2 @ _SHARES


def shade(colors: Array, factors: Array) -> Array:
    """(n, 4) uint8 colours times (n,) factors; alpha stays."""
    shaded = colors.copy()
    shaded[:, :3] = np.minimum(colors[:, :3] * factors[:, None] + _HALF, 255)
    return shaded
