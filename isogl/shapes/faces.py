"""A shape's visible faces as screen polygons, without GL."""

from typing import NamedTuple

import numpy as np

from isogl.geometry.cells import unpack_colors
from isogl.geometry.light import light_shares, shade
from isogl.geometry.solids import LIGHTING, Faces
from isogl.space.arrays import Array
from isogl.space.projection import Projection, as_projection
from isogl.space.view import View

_IN_PLACE = np.eye(3, 4)


class Face(NamedTuple):
    """A polygon on the screen, and its shaded colour."""

    poly: tuple[tuple[float, float], ...]
    color: tuple[int, int, int, int]


def on_screen(
    faces: Faces, colors: Array, shading: Array, view: View, matrix: Array = _IN_PLACE
) -> tuple[list[Face], Array]:
    """Of faces that a 3x4 matrix takes to the world, the polygons that show and their boxes.

    colors: packed, for each face. shading: (n or 1, 3) factors.
    """
    inverse = np.linalg.inv(matrix[:, :3])
    normals, light = (_unit(v @ inverse) for v in (faces.normals(), LIGHTING[faces.code]))
    shaded = shade(unpack_colors(colors), (light_shares(light, view.turn) * shading).sum(1))
    shown = normals @ view.direction > 1e-8  # a face seen edge on has no area
    corners = faces.corners()[shown] @ matrix[:, :3].T + matrix[:, 3]
    polygons = [
        Face(tuple(dict.fromkeys(map(tuple, points))), tuple(color))
        for points, color in zip(
            view.project(corners).tolist(), shaded[shown].tolist(), strict=True
        )
    ]
    return polygons, np.hstack([corners.min(1), corners.max(1)])


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def farthest_keys(box: Array, projection: Projection) -> Array:
    """The sort key of the farthest corner of each of (..., 6) boxes."""
    weights = np.array([*as_projection(projection).view.turn.sum(0), 1])
    return np.where(weights >= 0, box[..., :3], box[..., 3:]) @ weights
