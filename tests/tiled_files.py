"""Small Tiled files and tile art for tests."""

import base64
import gzip
import json
import zlib

import numpy as np
import zstandard
from PIL import Image

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4
H, V, D = 1 << 31, 1 << 30, 1 << 29
SHEET = (
    '<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="8">'
    '<image source="sheet.png"/>{}</tileset>'
)
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}


def solid(color, width=64, height=32):
    return np.full((height, width, 4), color, np.uint8)


def block(color, rise=0, height=None, width=64):
    """The outline of a box on one cell, `rise` pixels tall, at the bottom of an image."""
    height = height or width // 2 + rise
    y, x = np.mgrid[:height, :width] + 0.5
    inset = np.abs(x - width / 2) / 2
    inside = (y < height - inset) & (y > height - width / 2 - rise + inset)
    return solid(color, width, height) * inside[..., None]


def noise(width, height, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def encoded(gids, compression=""):
    return base64.b64encode(COMPRESSORS[compression](np.array(gids, "<u4").tobytes())).decode()


def layer(gids=(1, 2, 3, 0), name="ground", attributes=""):
    data = f'<data encoding="csv">\n{",".join(map(str, gids))}\n</data>'
    return f'<layer name="{name}" width="2" height="2" {attributes}>{data}</layer>'


def _write(path, text):
    save(path.parent / "sheet.png", np.hstack([block(c, width=16) for c in (RED, GREEN, BLUE)]))
    path.write_text(text, "utf-8")
    return path


def _header(changes):
    size = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 8}
    return {"orientation": "isometric", **size, **changes}


def tmx(folder, body=None, tilesets=None, name="map.tmx", **changes):
    """A 2x2 map of 16x8 cells, beside a sheet of a red, a green and a blue diamond."""
    header = " ".join(f'{key}="{value}"' for key, value in _header(changes).items())
    parts = SHEET.format("") if tilesets is None else tilesets, layer() if body is None else body
    return _write(folder / name, f'<?xml version="1.0"?>\n<map {header}>{"".join(parts)}</map>')


def tmj(folder, layers, tileset=None, name="map.tmj", **changes):
    sheet = {"firstgid": 1, "name": "sheet", "tilewidth": 16, "tileheight": 8, "image": "sheet.png"}
    content = {"type": "map", "tilesets": [sheet | (tileset or {})], "layers": layers}
    return _write(folder / name, json.dumps(_header(changes) | content))


def json_layer(data=(1, 2, 3, 0), **changes):
    return {"type": "tilelayer", "name": "ground", "width": 2, "height": 2, "data": data} | changes
