"""The scene that tests/data/version1.* hold. Those files are never written again."""

import numpy as np

import isogl as iso
from isogl.shapes.tiles import ImageLayer, MapObject, ObjectLayer, Tile, TileLayer


def picture(red, width=16, height=16):
    y, x = np.indices((height, width))
    return np.dstack([0 * x + red, 8 * x, 8 * y, 255 * (x != y)]).astype(np.uint8)


def moved(x, y, z):
    matrix = np.identity(4)
    matrix[:3, 3] = x, y, z
    return matrix


def tile_map():
    tiles = [
        Tile(picture(10, 32), frames=((1, 0.25), (2, 0.5)), properties={"cost": (1, 2.5, None)}),
        Tile(picture(200, 32, 24), offset=(1, 2), size=(30, 30), tileset="town", id=4, kind="wall"),
    ]
    layers = [
        TileLayer("ground", size=(2, 2), chunks=((-2, 0),), groups=("land",), tint="wheat"),
        ObjectLayer("things", objects=(MapObject((1.5, 0), rotation=10, id=3, name="well"),)),
        ImageLayer("sky", offset=(4, -9), hidden_by=("sky",), repeat=(True, False)),
    ]
    grid = iso.StaggeredGrid(32, 16, "x", "even")
    properties = {"name": "Île", "deep": {"type": "Brick", "array": True}}
    return iso.TileMap([1, 2, 0, 1, 2, 1], tiles, grid, layers, time=0.3, properties=properties)


def every_shape():
    cells = np.arange(24).reshape(2, 3, 4)
    tree = [iso.Cube((0, 0, 0), 0.5, "brown"), iso.Pyramid((0, 0, 0.5), (0.5, 0.5, 1), "green")]
    grove = iso.Instances(tree, [moved(0, 0, 0), moved(1, 0, 0)])
    pavement = np.argwhere(np.ones((20, 20, 1))).astype(np.float32) / 8 + np.float32([0, 9, 0])
    heights = np.array([[1, 2, np.nan], [4, 0.1, 6]], np.float32)
    shapes = [
        iso.Brick((0, 0, 0), (2, 1, 0.1), "#12345678", iso.Shading(0.9, 0.6, 0.3)),
        iso.Cube((9, 9, 9), 1, "black"),
        iso.Cube(pavement, 0.1, "gray"),
        iso.Pyramid([(3, 0, 0)], 1, (1.0, 0.5, 0.0)),
        iso.Slope([(4, 0, 0), (5, 0, 0)], 1, ["red", "blue"], ["-x", "+y"]),
        iso.Side((6, 0, 0), (1, 2), "teal", "yz"),
        iso.Line((0, 2, 0), (6, 2, 1), "black", 2.5),
        iso.Label(["Ωμέγα", "Жук\n<&>"], [(0, 0, 3), (6, 0, 3)], "navy", 12, offset=(0, -3)),
        iso.Sprite([picture(0), picture(255)], [(0, 3, 0), (1, 3, 0)], frame=[1, 0], flip_x=True),
        iso.Sprite(picture(0), (2, 3, 0), (1, 1, 0), (8, 12), tint="pink", tile_w=32),
        iso.Voxels(cells % 3, ["black", "gold", "#0080ff80"], (3, 3, 0), cell=0.5),
        iso.Voxels(cells > 9, pos=(6, 3, 0)),
        iso.Voxels(picture(90, 2, 2)[:, :, None], pos=(9, 3, 0)),
        iso.Volume(cells / 7, ["black", "orange"], range=(1, None), pos=(0, 6, 0), cell=0.5),
        iso.Volume(cells.astype(np.int16) % 3, ["red", "lime"], labels=True, pos=(3, 6, 0)),
        iso.Heightmap(heights, colormap=["green", "white"], scale=0.2, base=0, pos=(7, 7, 0)),
        iso.Heightmap(
            heights,
            picture(70, 3, 2),
            colormap=["red", "red"],
            limits=(0, 9),
            scale=0.1,
            base=-1,
            nodata=4,
            pos=(7, 10, 0),
        ),
        iso.Instances(grove, [moved(4, 10, 0), moved(4, 11, 0)]),
        iso.Instances(tree, moved(9, 0, 0)),
        tile_map(),
    ]
    scene = iso.Scene(shapes, iso.Projection((3, 4), 32, 16, 16, cut=30))
    scene.remove(1)
    return scene
