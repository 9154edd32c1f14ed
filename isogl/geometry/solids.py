"""The one description of each solid, and the faces, planes and ray test that follow from it.

Every solid fills the floor of its box and narrows to a rectangle in its ceiling: the whole ceiling
for a brick, a point for a pyramid, an edge for a slope. So each has six four-sided faces, of which
some may have no area.
"""

from typing import NamedTuple

import numpy as np

from isogl.space.arrays import Array, dot

BRICK, PYRAMID = 0, 1
SLOPES = {"+x": 2, "-x": 3, "+y": 4, "-y": 5}

_CEILINGS = np.array(  # x0, y0, x1, y1 in the unit square, for each kind
    [(0, 0, 1, 1), (0.5, 0.5, 0.5, 0.5), (1, 0, 1, 1), (0, 0, 0, 1), (0, 1, 1, 1), (0, 0, 1, 0)]
)
KINDS = len(_CEILINGS)

SIDES = np.concatenate([np.identity(3), -np.identity(3)])
"""Which way each of the six faces looks: +x, +y, +z, -x, -y, -z."""
ALL_SIDES = 0b111111
TOP, WALLS = 2, [0, 1, 3, 4]


def _unit_faces(ceiling: Array) -> Array:
    """(6, 4, 3) corners, in order round each face."""
    rectangles = (0, 0, 1, 1), ceiling.tolist()
    faces = []
    for side in range(6):
        for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)):
            x, y, z = ((int(side < 3), u, v) * 2)[3 - side % 3 :][:3]
            faces.append((rectangles[z][2 * x], rectangles[z][2 * y + 1], z))
    return np.reshape(faces, (6, 4, 3))


# The tables below have a row for each face code, which is `kind * 6 + side`.
UNIT_CORNERS = np.concatenate([_unit_faces(ceiling) for ceiling in _CEILINGS])
SIDE_OF = np.tile(np.arange(6), KINDS)
_INSETS = np.zeros((KINDS, 6))
_INSETS[:, WALLS] = np.abs(_CEILINGS - (0, 0, 1, 1))[:, [2, 3, 0, 1]]
SLANTED = _INSETS.ravel() > 0
LIGHTING = np.where((_INSETS.ravel() == 1)[:, None], SIDES[2], SIDES[SIDE_OF])
"""The direction by which a face is lit: its side's, but straight up for a ramp."""
_UNIT_AREAS = np.abs(
    np.cross(UNIT_CORNERS[:, 2] - UNIT_CORNERS[:, 0], UNIT_CORNERS[:, 3] - UNIT_CORNERS[:, 1])
)
_SLANT_OF = np.searchsorted(WALLS, np.where(SLANTED, SIDE_OF, np.repeat(_INSETS.argmax(1), 6)))
_WALL_INSETS = _INSETS[:, WALLS].T.copy()
_WALL_AXES, _WALL_EDGES = np.array([0, 1, 0, 1]), np.array([3, 4, 0, 1])
_WALL_SIGNS = np.array([[1.0], [1.0], [-1.0], [-1.0]])


class Faces(NamedTuple):
    """Faces of solids, each with its solid's box."""

    box: Array
    """(n, 6)"""
    code: Array
    """(n,) `kind * 6 + side`"""
    source: Array
    """(n,) the number of the solid that each came from"""

    def corners(self) -> Array:
        """(n, 4, 3) points in order round each face; a triangle repeats one."""
        unit = UNIT_CORNERS.astype(self.box.dtype)[self.code]
        return self.box[:, None, :3] * (1 - unit) + self.box[:, None, 3:] * unit

    def slants(self) -> Array:
        """(n, 4) each face's own plane if it slants, else its solid's ramp, else no plane."""
        planes = wall_planes(self.box, self.code // 6, with_upright=True)
        return planes[np.arange(len(planes)), _SLANT_OF[self.code]]

    def normals(self) -> Array:
        """(n, 3) outward unit normals."""
        normals = SIDES[SIDE_OF[self.code]]
        slanted = SLANTED[self.code]
        if slanted.any():
            normals[slanted] = self.take(slanted).slants()[:, :3]
        return normals

    def take(self, selection: Array) -> "Faces":
        return Faces(self.box[selection], self.code[selection], self.source[selection])


def sides_facing(direction: Array) -> int:
    """A bit for each side of a box that can be seen from that direction."""
    return sum(1 << (axis if direction[axis] > 0 else axis + 3) for axis in range(3))


def front_normals(direction: Array) -> Array:
    """The normals of those three sides."""
    return SIDES[:3] * np.sign(direction)


def tessellate(box: Array, kind: Array, direction: Array | None) -> Faces:
    """The faces with any area that look toward `direction`, or all such for None."""
    size = box[:, 3:] - box[:, :3]
    spans = size[:, [1, 2, 0]] * size[:, [2, 0, 1]] > 0
    wanted = (_UNIT_AREAS > 0).reshape(KINDS, 6, 3)
    if direction is not None:
        wanted = wanted & (SLANTED | (SIDES[SIDE_OF] @ direction > 0)).reshape(KINDS, 6, 1)
    # A face has area if its shadow along some axis has. Three flags fit one byte.
    bits = np.array([1, 2, 4], np.uint8)
    source, side = np.nonzero((wanted @ bits)[kind] & (spans @ bits)[:, None])
    faces = Faces(box[source], kind[source] * 6 + side, source)
    if direction is not None and kind.any():
        faces = faces.take(faces.normals() @ direction > 0)
    return faces


def wall_planes(box: Array, kind: Array, with_upright: bool = False) -> Array:
    """(n, 4, 4) the planes that carve each solid out of its box, in the order of `WALLS`.

    Each is a unit normal and an offset: inside the solid, `normal @ point <= offset`.

    with_upright: also those that stand upright in a box of no width, and so carve nothing.
    """
    edges = box.T.copy()  # numpy is quickest along the last axis
    size = edges[3:] - edges[:3]
    share = _WALL_INSETS.take(kind, 1)
    inset = share * size.take(_WALL_AXES, 0)
    slants = (share if with_upright else inset) > 0
    rise = _WALL_SIGNS * size[2]
    length = np.where(slants, np.maximum(np.hypot(rise, inset), 1e-30), np.inf)
    planes = np.zeros((4, 4, len(box)))
    planes[range(4), _WALL_AXES] = rise / length
    planes[:, 2] = inset / length
    offsets = (rise * edges.take(_WALL_EDGES, 0) + inset * edges[2]) / length
    planes[:, 3] = np.where(slants, offsets, 1)
    return planes.transpose(2, 0, 1)


def sections(box: Array, kind: Array, height: Array | float) -> Array:
    """(n, 6) flat boxes: the sections of solids at heights that lie within them."""
    share = ((height - box[:, 2]) / np.maximum(box[:, 5] - box[:, 2], 1e-300))[:, None]
    unit = (0, 0, 1, 1) * (1 - share) + _CEILINGS[kind] * share
    flat = np.empty((len(box), 6))
    flat[:, 2] = flat[:, 5] = height
    flat[:, [0, 1, 3, 4]] = box[:, [0, 1, 0, 1]] * (1 - unit) + box[:, [3, 4, 3, 4]] * unit
    return flat


def below(box: Array, cut: float) -> Array:
    """Which boxes a cutaway at that height leaves anything of."""
    return (box[:, 2] < cut) | (box[:, 5] <= cut)


def box_crossings(box: Array, origins: Array, direction: Array) -> tuple[Array, Array]:
    """The t at which each line `origin + t * direction` crosses its box's near and far planes.

    Returns two (n, 3) arrays. The viewer is at large t.
    """
    low, high = (box[:, :3] - origins) / direction, (box[:, 3:] - origins) / direction
    return np.maximum(low, high), np.minimum(low, high)


def crossings(
    box: Array, kind: Array, origins: Array, direction: Array
) -> tuple[Array, Array, Array]:
    """`box_crossings` with the slanted planes too, if there are any, and the planes' normals.

    Returns (n, k) near and far crossings, with infinities for a plane that is not of that sort,
    and (n, k, 3) normals of the near planes.
    """
    near, far = box_crossings(box, origins, direction)
    normals = front_normals(direction)[None].repeat(len(box), 0)
    if not np.count_nonzero(kind):
        return near, far, normals
    planes = wall_planes(box - np.concatenate([origins, origins], axis=-1), kind)
    facing = dot(planes[..., :3], direction)
    t = planes[..., 3] / np.where(facing == 0, 1e-30, facing)
    slants = np.where(facing < 0, np.inf, t), np.where(facing < 0, t, -np.inf), planes[..., :3]
    near, far, normals = (
        np.concatenate(pair, axis=1) for pair in zip((near, far, normals), slants, strict=True)
    )
    return near, far, normals


def cast(
    box: Array, kind: Array, origins: Array, direction: Array, start: float
) -> tuple[Array, Array]:
    """Follow each line `origin + t * direction` down from t = `start` to its solid.

    Returns (n,) t, which is -inf for a miss, and (n, 3) normals, which are 0 where the line
    starts inside.
    """
    near, far, normals = crossings(box, kind, origins, direction)
    first = np.arange(len(box)), near.argmin(1)
    entry, normal = near[first], normals[first]
    if start < np.inf:
        normal[entry > start] = 0
        entry = np.minimum(entry, start)
    entry[entry < np.maximum.reduce(far, 1)] = -np.inf
    return entry, normal
