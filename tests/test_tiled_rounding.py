"""Art at half pixels, against what tmxrasterizer makes of the same map."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from exported import pixels_of
from tiled_files import noise, save, tmx

import isogl as iso

pytestmark = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="needs Tiled")

SIDE = 6


def tileset(folder, size, offset=(0, 0)):
    """Noise, so that no shift goes unseen. Its rim is clear: Tiled may drop or double that."""
    save(folder / "art.png", np.pad(noise(size[0] - 2, size[1] - 2), ((1, 1), (1, 1), (0, 0))))
    return (
        '<tileset firstgid="1" name="art"><tileoffset x="{}" y="{}"/>'
        '<tile id="0"><image source="art.png"/></tile></tileset>'.format(*offset)
    )


def every_flip(attributes=""):
    gids = ",".join(str(1 | cell % 8 << 29) for cell in range(SIDE**2))
    data = f'<data encoding="csv">{gids}</data>'
    return f'<layer name="ground" width="{SIDE}" height="{SIDE}" {attributes}>{data}</layer>'


def assert_matches_tiled(folder, body, tilesets, cell=(64, 32)):
    header = {"width": SIDE, "height": SIDE, "tilewidth": cell[0], "tileheight": cell[1]}
    path = tmx(folder, body, tilesets, **header)
    command = ["tmxrasterizer", "--no-smoothing", path, folder / "tiled.png"]
    subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True)
    expected, scene = pixels_of(folder / "tiled.png"), iso.load(path)
    assert expected[..., 3].any()
    assert np.array_equal(iso.render(scene, expected.shape[1::-1], scene.projection), expected)


@pytest.mark.parametrize("cell", [(65, 32), (64, 33), (67, 35)])
@pytest.mark.parametrize("size", [(64, 40), (71, 64), (65, 101)])
@pytest.mark.parametrize("offset", [(0, 0), (-7, 18)])
def test_cells_of_an_odd_size(tmp_path, cell, size, offset):
    assert_matches_tiled(tmp_path, every_flip(), tileset(tmp_path, size, offset), cell)


def test_a_layer_that_is_moved_by_half_a_pixel(tmp_path):
    body = every_flip('offsetx="0.5" offsety="0.5"')
    assert_matches_tiled(tmp_path, body, tileset(tmp_path, (64, 41)))


@pytest.mark.parametrize(
    ("scale", "rotation"), [(1, 0), (1, 90), (1, 180), (0.7, 0), (1.3, 0), (2, 0)]
)
def test_flipped_objects_of_an_odd_width(tmp_path, scale, rotation):
    size = f'width="{21 * scale:g}" height="{20 * scale:g}" rotation="{rotation}"'
    objects = "".join(
        f'<object gid="{1 | flips << 30}" x="{48 + 40 * flips}" y="96" {size}/>'
        for flips in range(4)
    )
    body = f"<objectgroup>{objects}</objectgroup>"
    assert_matches_tiled(tmp_path, body, tileset(tmp_path, (21, 20)))
