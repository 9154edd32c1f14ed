"""A shape's visible faces as screen polygons, without GL."""

from typing import NamedTuple

import numpy as np

from isogl.geometry.cells import unpack_colors
from isogl.geometry.light import Shading, light_shares, shade
from isogl.geometry.solids import LIGHTING, Faces
from isogl.space.arrays import Array
from isogl.space.projection import Projection


class Face(NamedTuple):
    """A polygon on the screen, and its shaded colour."""

    poly: tuple[tuple[float, float], ...]
    color: tuple[int, int, int, int]


def on_screen(faces: Faces, colors: Array, shading: Shading, projection: Projection) -> list[Face]:
    """World faces, with the packed colours of their solids, as polygons in the same order."""
    view = projection.view
    factors = light_shares(LIGHTING[faces.code], view.turn) @ shading.factors
    shaded = shade(unpack_colors(colors[faces.source]), factors).tolist()
    # A face seen edge on has no area.
    shown = np.flatnonzero(faces.normals() @ view.direction > 1e-8)
    polygons = view.project(faces.corners()).tolist()
    return [Face(tuple(dict.fromkeys(map(tuple, polygons[i]))), tuple(shaded[i])) for i in shown]


def farthest_keys(box: Array, projection: Projection) -> Array:
    """The sort key of the farthest corner of each of (n, 6) boxes."""
    weights = np.array([*projection.view.turn.sum(0), 1])
    return np.where(weights >= 0, box[:, :3], box[:, 3:]) @ weights
