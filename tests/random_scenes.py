"""Seeded scenes that hold what is hard to draw."""

import numpy as np

import isogl as iso

KINDS = ("brick", "cube", "pyramid", "slope", "side", "voxels", "instances")
SIZE = (240, 180)


def colors(rng, count, glass=0.0):
    rgba = rng.integers(30, 256, (count, 4))
    rgba[:, 3] = np.where(rng.random(count) < glass, rng.integers(40, 230, count), 255)
    return rgba


def transforms(rng, pos, tidy):
    """Quarter turns, mirrors and whole scales if tidy; otherwise any turn, tilt and scale."""
    matrices = np.tile(np.identity(4), (len(pos), 1, 1))
    for matrix, place in zip(matrices, pos, strict=True):
        if tidy:
            order = [[0, 1, 2], [1, 0, 2], [2, 0, 1]][rng.integers(3)]
            matrix[:3, :3] = np.identity(3)[order] * rng.choice([-1, 1, 1, 2], 3)
        else:
            matrix[:3, :3] = np.linalg.qr(rng.normal(size=(3, 3)))[0] * rng.uniform(0.4, 1.3, 3)
        matrix[:3, 3] = place
    return matrices


def shape(rng, kind, unit=None, glass=0.0, offset=(0, 0, 0), count=None):
    """A few of one kind. With `unit`, all lies on a lattice of that step, and so shares planes."""

    def lengths(least, most, *dimensions):
        values = rng.uniform(least, most, dimensions)
        return np.ceil(values / unit) * unit if unit else values

    count = count or int(rng.integers(1, 4))
    pos = lengths(0, 5, count, 3) * (1, 1, 0.5 if not unit else 1) + offset
    size, color = lengths(0.1, 3, count, 3), colors(rng, count, glass)
    shading = iso.Shading() if rng.random() < 0.7 else iso.Shading(0.9, 0.5, 1.25)
    match kind:
        case "brick":
            return iso.Brick(pos, size, color, shading=shading)
        case "cube":
            return iso.Cube(pos, size[:, 0], color, shading=shading)
        case "pyramid":
            return iso.Pyramid(pos, size, color, shading=shading)
        case "slope":
            rises = rng.choice(["+x", "-x", "+y", "-y"], count)
            return iso.Slope(pos, size, color, rises, shading=shading)
        case "side":
            return iso.Side(
                pos, size[:, :2], color, rng.choice(["xz", "yz"], count), shading=shading
            )
        case "voxels":
            grid = rng.integers(0, 4, (3, 2, 3)) * (rng.random((3, 2, 3)) < 0.8)
            return iso.Voxels(grid, colors(rng, 4, glass), pos[0], shading=shading)
    model = [shape(rng, rng.choice(KINDS[:-1]), unit, glass, (-3, -3, -3), 1) for _ in range(2)]
    return iso.Instances(model, transforms(rng, pos, tidy=bool(unit)))


def scene(rng, shapes=9, kinds=KINDS, **options):
    return iso.Scene(shape(rng, rng.choice(kinds), **options) for _ in range(shapes))


def view(rng, tile_w, offset=(0, 0, 0), yaw=None):
    """A projection with a fractional origin that looks at the middle of such a scene."""
    yaw = rng.uniform(0, 360) if yaw is None else yaw
    z_scale = tile_w * rng.choice([0.5, 0.61237])
    projection = iso.Projection(tuple(rng.random(2)), tile_w, tile_w / 2, z_scale, yaw)
    return projection.looking_at(np.add(offset, (4, 4, 2.5)), (SIZE[0] / 2, SIZE[1] / 2))
