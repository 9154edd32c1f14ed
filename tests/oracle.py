"""A float64 ray caster that shares no code with isogl, to say what a picture must show.

It reads only shapes' public fields, and tests rays against polygons that are spelt out by hand.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

import isogl as iso

UP = (0, 0, 1)
EDGE = 1 / 32
AROUND = [(0, 0), *product((-EDGE, EDGE), repeat=2)]


@dataclass
class Polygon:
    corners: np.ndarray
    normal: np.ndarray
    light: np.ndarray
    color: np.ndarray
    shading: iso.Shading
    id: int
    index: object


def _box_faces():
    for axis, end in product(range(3), (0, 1)):
        corners = [np.roll((end, u, v), axis) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
        yield corners, np.roll((2 * end - 1, 0, 0), axis)


def _pyramid_faces():
    apex = (0.5, 0.5, 1)
    yield [(1, 0, 0), (1, 1, 0), apex], (1, 0, 0)
    yield [(0, 0, 0), (0, 1, 0), apex], (-1, 0, 0)
    yield [(0, 1, 0), (1, 1, 0), apex], (0, 1, 0)
    yield [(0, 0, 0), (1, 0, 0), apex], (0, -1, 0)
    yield [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], (0, 0, -1)


def _slope_faces(rises):
    faces = [
        ([(0, 0, 0), (1, 0, 1), (1, 1, 1), (0, 1, 0)], UP),
        ([(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)], (1, 0, 0)),
        ([(0, 0, 0), (1, 0, 0), (1, 0, 1)], (0, -1, 0)),
        ([(0, 1, 0), (1, 1, 0), (1, 1, 1)], (0, 1, 0)),
        ([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], (0, 0, -1)),
    ]
    for corners, light in faces:
        corners, light = np.array(corners, float), np.array(light, float)
        if rises[0] == "-":
            corners[:, 0], light[0] = 1 - corners[:, 0], -light[0]
        if rises[1] == "y":
            corners, light = corners[:, [1, 0, 2]], light[[1, 0, 2]]
        yield corners, light


def _placed(faces, pos, size, *about):
    """Unit faces in a box. `about` is the colour, the shading, the id and the index."""
    for unit, light in faces:
        corners = np.asarray(unit, float) * size
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        if normal.any():
            normal *= np.sign(normal @ light) / np.linalg.norm(normal)
            yield Polygon(corners + pos, normal, np.asarray(light, float), *about)


def _solid_polygons(shape, id):
    def column(name, *width):
        return np.reshape(getattr(shape, name), (-1, *width))

    for i, (pos, color) in enumerate(zip(column("pos", 3), column("color", 4), strict=True)):
        if isinstance(shape, iso.Cube):
            size = np.full(3, column("size")[i])
        elif isinstance(shape, iso.Side):
            width, height = column("size", 2)[i]
            size = (width, 0, height) if column("plane")[i] == "xz" else (0, width, height)
        else:
            size = column("size", 3)[i]
        if isinstance(shape, iso.Slope):
            faces = _slope_faces(column("rises")[i])
        else:
            faces = _pyramid_faces() if isinstance(shape, iso.Pyramid) else _box_faces()
        yield from _placed(faces, pos, np.array(size, float), color, shape.shading, id, i)


def _voxel_polygons(shape, id):
    grid = shape.grid
    colors = grid if grid.ndim == 4 else shape.palette[grid.astype(int)] * (grid > 0)[..., None]
    padded = np.pad(colors, [(1, 1)] * 3 + [(0, 0)])
    for cell in np.argwhere(colors[..., 3] > 0):
        color = colors[tuple(cell)]
        faces = [
            (corners, side)
            for corners, side in _box_faces()
            if (other := padded[tuple(cell + 1 + side)])[3] < 255 and (other != color).any()
        ]
        about = color, shape.shading, id, tuple(cell.tolist())
        yield from _placed(faces, shape.pos + cell * shape.cell, shape.cell, *about)


def _instance_polygons(shape, id):
    parts = shape.model if isinstance(shape.model, tuple) else [shape.model]
    model = [polygon for part in parts for polygon in polygons_of(part, id)]
    for i, matrix in enumerate(np.reshape(shape.transforms, (-1, 4, 4))):
        inverse = np.linalg.inv(matrix[:3, :3])
        for p in model:
            normal, light = (v @ inverse / np.linalg.norm(v @ inverse) for v in (p.normal, p.light))
            corners = p.corners @ matrix[:3, :3].T + matrix[:3, 3]
            yield Polygon(corners, normal, light, p.color, p.shading, id, i)


def polygons_of(shape, id):
    if isinstance(shape, iso.Instances):
        return _instance_polygons(shape, id)
    return (_voxel_polygons if isinstance(shape, iso.Voxels) else _solid_polygons)(shape, id)


class Oracle:
    """What each pixel of a picture of solids, voxels and instances shows.

    image: straight RGBA as floats. front: the number in `polygons` of the nearest face, or -1.
    height: its z. safe: whether no edge is within 1/32 px. layers: translucent faces in front.
    """

    def __init__(self, scene, size, projection):
        self.projection = projection
        self._cos, self._sin = (
            np.cos(np.radians(projection.yaw)),
            np.sin(np.radians(projection.yaw)),
        )
        self.polygons = [p for id, shape in scene.items() for p in polygons_of(shape, id)]
        first, *others = (self._cast(size, offset) for offset in AROUND)
        self.image, self.front, self.height, self.layers, stack = first
        self.safe = np.all([other[-1] == stack for other in others], axis=0)

    def _turned(self, v):
        x, y = v[..., 0], v[..., 1]
        return x * self._cos - y * self._sin, x * self._sin + y * self._cos

    def _shaded(self, polygon):
        top, left, right = polygon.shading.top, polygon.shading.left, polygon.shading.right
        (x, y), z = self._turned(polygon.light), polygon.light[2]
        factor = (
            x * x * (right if x > 0 else (top + left) / 2)
            + y * y * (left if y > 0 else (left + right) / 2)
            + z * z * (top if z > 0 else right * 0.75)
        )
        rgb = np.floor(polygon.color[:3] * factor + 0.5001).clip(0, 255)
        return np.append(rgb, polygon.color[3]) / 255

    def _fragments(self, size, offset):
        """Pixel numbers, heights and polygon numbers of all that the rays meet."""
        p = self.projection
        for number, polygon in enumerate(self.polygons):
            (x, y), z = self._turned(polygon.corners), polygon.corners[:, 2]
            nx, ny = self._turned(polygon.normal)
            lean = p.z_scale / p.tile_h
            facing = (nx + ny) * lean + polygon.normal[2]
            if facing < 1e-9 or not polygon.color[3]:
                continue
            sx = p.origin[0] + (x - y) * p.tile_w / 2 - 0.5 - offset[0]
            sy = p.origin[1] + (x + y) * p.tile_h / 2 - z * p.z_scale - 0.5 - offset[1]
            columns = np.arange(max(np.ceil(sx.min()), 0), min(sx.max(), size[0]))
            rows = np.arange(max(np.ceil(sy.min()), 0), min(sy.max(), size[1]))[:, None]
            turns = [
                (sx[i] - sx[i - 1]) * (rows - sy[i]) - (sy[i] - sy[i - 1]) * (columns - sx[i])
                for i in range(len(sx))
            ]
            row, column = np.nonzero((np.min(turns, 0) >= 0) | (np.max(turns, 0) <= 0))
            across, down = (columns[column] - sx[0]) / p.tile_w, (rows[row, 0] - sy[0]) / p.tile_h
            height = z[0] - (nx * (down + across) + ny * (down - across)) / facing
            pixel = (rows[row, 0] * size[0] + columns[column]).astype(int)
            yield np.stack([pixel, height, np.full(len(pixel), number)])

    def _cast(self, size, offset):
        count = size[0] * size[1]
        pixel, height, number = np.concatenate(
            [np.empty((3, 0)), *self._fragments(size, offset)], 1
        )
        pixel, number = pixel.astype(int), number.astype(int)
        # Far to near; faces in one plane, in the order of insertion.
        order = np.lexsort((height, pixel))
        level = np.cumsum(np.abs(np.diff(height[order], prepend=0)) > 1e-6)
        order = order[np.lexsort((number[order], level, pixel[order]))]
        pixel, height, number = pixel[order], height[order], number[order]
        rank = np.arange(len(pixel)) - np.searchsorted(pixel, pixel)
        colors = np.array([self._shaded(polygon) for polygon in self.polygons]).reshape(-1, 4)
        image, front, top = np.zeros((count, 4)), np.full(count, -1), np.full(count, np.nan)
        layers, stack = np.zeros(count, int), np.zeros(count, np.uint64)
        for depth in range(rank.max(initial=-1) + 1):
            here = rank == depth
            at, color = pixel[here], colors[number[here]]
            alpha = color[:, 3:]
            image[at] = color * np.where([1, 1, 1, 0], alpha, 1) + image[at] * (1 - alpha)
            front[at], top[at] = number[here], height[here]
            clear = alpha[:, 0] < 1
            layers[at] = (layers[at] + 1) * clear
            stack[at] = stack[at] * clear * np.uint64(1000003) + number[here].astype(np.uint64) + 1
        image[:, :3] /= np.maximum(image[:, 3:], 1e-12)
        shape = size[1], size[0]
        return (image * 255).reshape(*shape, 4), *(
            a.reshape(shape) for a in (front, top, layers, stack)
        )

    def wrong_pixels(self, image):
        """The (y, x) of safe pixels that differ: at all, or by more than rounding under glass."""
        error = np.abs(image - self.image).max(2)
        return np.argwhere(self.safe & (error > np.where(self.layers > 0, 0.75, 0.01))).tolist()
