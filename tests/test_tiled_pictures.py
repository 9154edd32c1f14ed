"""Real maps, against the pictures that Tiled's own tmxrasterizer makes of them."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import isogl as iso

# Where each reference has its top left corner, if not at the screen's.
CORNERS = {
    "group": (0, -32),
    "infinite": (-1024, -512),
    "flare_outpost": (1648, 600),
    "flips_zstd": (-96, 0),
    "shifted_group": (-96, 0),
    "terrain_corner_json": (0, -16),
    "tinted_infinite_json": (-256, -136),
}
CASES = [
    *(f"flip{flags}" for flags in range(8)),
    *("bit29", "group", "infinite", "nonsquare", "objtile", "odd_a"),
    *("stag_x_even", "stag_y_odd", "tall_offset", "wide"),
]
MAPS = [
    *("collection_flips", "desert_finite", "dungeon_gzip", "flare_outpost", "grass_and_water"),
    *("shifted_group", "stagger_x_even", "stagger_y_even", "staggered_infinite"),
    *("terrain_corner_json", "tinted_infinite_json"),
]


def agreement(scene, reference, name):
    """The share of the painted pixels that are within 5 of the reference's."""
    expected = np.array(Image.open(reference).convert("RGBA"), np.int16)
    left, top = CORNERS.get(name, (0, 0))
    picture = iso.render(scene, expected.shape[1::-1], scene.projection.panned(-left, -top))
    painted = (picture[..., 3] > 0) | (expected[..., 3] > 0)
    return (np.abs(picture - expected).max(2) <= 5)[painted].mean()


def real_map(shared, name):
    folder = shared / "corpus/tiled" / name
    (path,) = folder.rglob("*.tm[xj]")
    return iso.load(path), min(folder.glob("expected*.png"))


@pytest.mark.parametrize("name", CASES)
def test_a_small_case_matches(shared, name):
    path = shared / "cases/tiled" / f"{name}.tmx"
    assert agreement(iso.load(path), path.with_suffix(".png"), name) == 1


def test_a_hidden_group_paints_nothing(shared):
    assert not iso.render(shared / "cases/tiled/hidden.tmx").any()


@pytest.mark.parametrize("name", MAPS)
def test_a_real_map_matches(shared, name):
    assert agreement(*real_map(shared, name), name) >= 0.995


def test_a_tinted_map_matches_but_for_tileds_fault_on_half_clear_edges(shared):
    """Tiled 1.8.2 mixes a half-clear pixel with white before it tints it."""
    scene, reference = real_map(shared, "flips_zstd")
    *plain, tinted = scene[0].tileset
    pixels = np.array(tinted.image)
    alpha = pixels[..., 3:] / 255
    pixels[..., :3] = (pixels[..., :3] * alpha + 255 * (1 - alpha)).round()
    scene.update(0, tileset=[*plain, replace(tinted, image=pixels)])
    assert agreement(scene, reference, "flips_zstd") >= 0.995


def test_one_pixel_of_shift_is_no_match(shared):
    scene, reference = real_map(shared, "stagger_y_even")
    scene.projection = scene.projection.panned(1, 0)
    assert agreement(scene, reference, "stagger_y_even") < 0.95
