"""Small inputs for the tests of exports and commands, and readers of what they write."""

import json
import struct

import numpy as np
from PIL import Image, ImageSequence

import isogl as iso


def village(glass=True):
    """A scene that looks different from every side."""
    shapes = [
        iso.Brick((0, 0, 0), (6, 4, 1), "seagreen"),
        iso.Cube([(0, 0, 1), (4, 2, 1)], [2, 1], ["#d95f02", "navy"]),
        iso.Pyramid((0, 0, 3), (2, 2, 1), "gold"),
    ]
    return iso.Scene([*shapes, iso.Brick((3, 0, 1), (2, 1, 3), "#4080ff80")] if glass else shapes)


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def frames_of(path):
    """The pixels of each frame, and its milliseconds."""
    with Image.open(path) as image:
        read = [
            (np.asarray(frame.convert("RGBA")), frame.info.get("duration"))
            for frame in ImageSequence.Iterator(image)
        ]
    return [pixels for pixels, _ in read], [duration for _, duration in read]


def same(first, second):
    """Whether two pictures are equal, apart from the colour of clear pixels."""
    return np.array_equal(first * (first[..., 3:] > 0), second * (second[..., 3:] > 0))


def painted(pixels):
    return np.count_nonzero(pixels[..., 3])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_vox(path, *heights):
    """A model with a foot and a pole, in one old-style frame for each height of the pole."""

    def chunk(name, content, children=b""):
        return name + struct.pack("<ii", len(content), len(children)) + content + children

    body = chunk(b"PACK", struct.pack("<i", len(heights)))
    for height in heights:
        voxels = [(x, 0, 0, 30) for x in (1, 2, 3)] + [(0, 1, z, 100) for z in range(height)]
        body += chunk(b"SIZE", struct.pack("<3i", 4, 2, max(heights)))
        body += chunk(b"XYZI", struct.pack("<i", len(voxels)) + np.uint8(voxels).tobytes())
    path.write_bytes(b"VOX " + struct.pack("<i", 150) + chunk(b"MAIN", b"", body))
    return path


def write_map(path, image="art.png"):
    """A Tiled map with a tile that is red for 100 ms and blue for 300, and its tileset image."""
    art = np.zeros((16, 64, 4), np.uint8)
    art[2:14, 4:28], art[2:14, 36:60] = (255, 0, 0, 255), (0, 0, 255, 255)
    Image.fromarray(art).save(path.with_name(image))
    animation = [{"tileid": 0, "duration": 100}, {"tileid": 1, "duration": 300}]
    cell = {"tilewidth": 32, "tileheight": 16}
    tileset = {"firstgid": 1, "name": "art", "image": image, "imagewidth": 64, "imageheight": 16}
    tileset |= {"columns": 2, "tilecount": 2, "tiles": [{"id": 0, "animation": animation}]}
    layer = {"type": "tilelayer", "name": "ground", "width": 2, "height": 2, "data": [1, 2, 0, 1]}
    content = {"type": "map", "orientation": "isometric", "width": 2, "height": 2}
    path.write_text(json.dumps(content | cell | {"tilesets": [tileset | cell], "layers": [layer]}))
    return path
