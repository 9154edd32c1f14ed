"""Coordinate frames."""

from dataclasses import dataclass
from functools import cached_property
from reprlib import repr as brief
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from isogl.errors import IsoglError
from isogl.space.arrays import Array, as_float, as_numbers, as_point, as_points
from isogl.space.projection import Projection

Vector: TypeAlias = tuple[float, float, float]

_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1)}


class SurfacePoint(Protocol):
    """What a tangent frame needs of a Hit."""

    @property
    def point(self) -> Vector: ...
    @property
    def normal(self) -> Vector: ...


@dataclass(frozen=True)
class Basis:
    """A coordinate frame: three axes and an origin, given in the frame that holds it.

    The axes may have any lengths and angles, but must not lie in one plane. `parent @ child` is
    a frame that was given in `parent`, as seen from outside it.

    >>> Basis(origin=(1, 2, 3)).turned(90).points_to((1, 0, 0)).tolist()
    [1.0, 3.0, 3.0]
    """

    x: Vector = (1, 0, 0)
    y: Vector = (0, 1, 0)
    z: Vector = (0, 0, 1)
    origin: Vector = (0, 0, 0)

    def __post_init__(self) -> None:
        for name in ("x", "y", "z", "origin"):
            self.__dict__[name] = tuple(as_point(getattr(self, name), f"Basis.{name}").tolist())
        if is_flat(self.matrix[:3, :3]):
            raise IsoglError(f"the axes {self.x}, {self.y} and {self.z} lie in one plane")

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> "Basis":
        """The frame whose axes and origin are the columns of a 4x4 matrix."""
        numbers = as_numbers(matrix, "matrix")
        if numbers.shape != (4, 4) or np.abs(numbers[3] - (0, 0, 0, 1)).max() > 1e-6:
            raise IsoglError("matrix must be 4x4, with (0, 0, 0, 1) for its last row")
        return cls(*numbers[:3].T)

    @classmethod
    def world(cls) -> "Basis":
        """The world's own frame."""
        return cls()

    @classmethod
    def local(cls, shape: Any, index: int = 0) -> "Basis":
        """The frame of one element of a shape: an instance's transform, or else at its `pos`."""
        try:
            if hasattr(shape, "transforms"):
                return cls.from_matrix(np.reshape(shape.transforms, (-1, 4, 4))[index])
            return cls(origin=np.reshape(shape.pos, (-1, 3))[index])
        except (AttributeError, IndexError):
            raise IsoglError(f"{brief(shape)} has no element {index!r} with a position") from None

    @classmethod
    def eye(cls, projection: Projection) -> "Basis":
        """Unit axes at right angles: x right and y down on the screen, and z toward the viewer."""
        if not isinstance(projection, Projection):
            raise IsoglError(f"projection must be a Projection, not {brief(projection)}")
        _, into = projection.ray((0, 0))
        return cls._facing(-into, (0, 0, 0))

    @classmethod
    def tangent(cls, hit: SurfacePoint) -> "Basis":
        """Unit axes at a hit's point: z is the face's normal, x is level and y runs downhill."""
        if not (hasattr(hit, "point") and hasattr(hit, "normal")):
            raise IsoglError(f"a tangent frame needs a Hit, not {brief(hit)}")
        return cls._facing(hit.normal, hit.point)

    @classmethod
    def _facing(cls, normal: ArrayLike, origin: Vector) -> "Basis":
        z = _unit(normal, "normal")
        level = np.cross(z, _AXES["z"])
        x = _unit(level if level.any() else _AXES["x"], "normal")
        return cls(*np.array([x, np.cross(z, x), z, origin]))

    @cached_property
    def matrix(self) -> Array:
        """The read-only 4x4 that takes column vectors out of this frame: x, y, z and origin."""
        matrix = np.identity(4)
        matrix[:3] = np.transpose([self.x, self.y, self.z, self.origin])
        matrix.flags.writeable = False
        return matrix

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.matrix, dtype, copy=copy)

    def __matmul__(self, child: "Basis") -> "Basis":
        if not isinstance(child, Basis):
            raise IsoglError("@ nests two bases; convert points with points_to or directions_to")
        return Basis.from_matrix(self.matrix @ child.matrix)

    def inverse(self) -> "Basis":
        """The frame that holds this one, as seen from inside it."""
        return Basis.from_matrix(self.matrix_from())

    def moved(self, offset: ArrayLike) -> "Basis":
        """The frame moved along its own axes."""
        return self @ Basis(origin=tuple(as_point(offset, "offset")))

    def turned(self, degrees: float, axis: str | ArrayLike = "z") -> "Basis":
        """The frame turned about "x", "y", "z" or a direction of its own. About z, x goes to y."""
        from pyrr import matrix33

        direction = _unit(_AXES.get(axis, axis) if isinstance(axis, str) else axis, "axis")
        angle = np.radians(as_float(degrees, "degrees") % 360)
        # Its rows are the new axes. Rounding makes quarter turns exact.
        return self @ Basis(*matrix33.create_from_axis_rotation(direction, angle).round(15))

    def scaled(self, factors: ArrayLike) -> "Basis":
        """The frame stretched by one factor, or one for each axis. A negative one mirrors."""
        numbers = as_numbers(factors, "factors")
        return self @ Basis(
            *np.diag(as_point(numbers if numbers.ndim else [numbers] * 3, "factors"))
        )

    def matrix_to(self, other: "Basis | None" = None) -> Array:
        """The 4x4 that takes column vectors from this frame to another, by default the world's."""
        return np.linalg.solve(_or_world(other).matrix, self.matrix)

    def matrix_from(self, other: "Basis | None" = None) -> Array:
        """The inverse of `matrix_to`."""
        return _or_world(other).matrix_to(self)

    def points_to(self, points: ArrayLike, other: "Basis | None" = None) -> Array:
        """(..., 3) points of this frame, as another has them."""
        matrix = self.matrix_to(other)
        return as_points(points, "points", 3) @ matrix[:3, :3].T + matrix[:3, 3]

    def points_from(self, points: ArrayLike, other: "Basis | None" = None) -> Array:
        """The inverse of `points_to`."""
        return _or_world(other).points_to(points, self)

    def directions_to(self, directions: ArrayLike, other: "Basis | None" = None) -> Array:
        """As `points_to`, but for directions, to which origins do not matter."""
        return as_points(directions, "directions", 3) @ self.matrix_to(other)[:3, :3].T

    def directions_from(self, directions: ArrayLike, other: "Basis | None" = None) -> Array:
        """The inverse of `directions_to`."""
        return _or_world(other).directions_to(directions, self)


def is_flat(axes: Array) -> Array:
    """Whether the columns of each of (..., 3, 3) matrices lie in one plane."""
    return np.abs(np.linalg.det(axes)) <= 1e-9 * np.linalg.norm(axes, axis=-2).prod(-1)


def _or_world(basis: Basis | None) -> Basis:
    if not isinstance(basis, Basis | None):
        raise IsoglError(f"the other frame must be a Basis, not {brief(basis)}")
    return basis or _WORLD


def _unit(value: object, name: str) -> Array:
    vector = as_point(value, name)
    if not (length := np.linalg.norm(vector)):
        raise IsoglError(f"{name} has no length, and so no direction")
    return vector / length


_WORLD = Basis()
