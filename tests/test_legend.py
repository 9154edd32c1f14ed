import tracemalloc

import numpy as np
import pytest

import isogl as iso
from isogl.writers.legend import legend_image, ticks
from isogl.writers.sidebar import Sidebar

HEIGHTS = np.arange(12.0).reshape(3, 4)
LAND = iso.Heightmap(HEIGHTS, colormap=["blue", "red"])


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"),
        (-12.5, 31, "-10 0 10 20 30"),
        (236, 8848, "2,000 4,000 6,000 8,000"),
        (0.1, 0.3, "0.10 0.15 0.20 0.25 0.30"),
        (1000.001, 1000.004, "1,000.001 1,000.002 1,000.003 1,000.004"),
        (0, 3e-9, "0 1e-09 2e-09 3e-09"),
        (-1.7e308, 1.7e308, "-1e+308 0 1e+308"),
        (7, 7, "7"),
    ],
)
def test_ticks_are_round_numbers(low, high, texts):
    assert [text for _, text in ticks(low, high, 5)] == texts.replace("-", "\u2212").split()


def test_the_bar_runs_from_low_at_the_bottom_to_high_at_the_top():
    panel = legend_image(iso.Scene([LAND]), 500, iso.Style())
    column = panel[:, 15]
    bar = column[column[:, 3] > 0].astype(int)
    assert panel.shape[0] == 500
    assert (bar[0].tolist(), bar[-1].tolist()) == ([255, 0, 0, 255], [0, 0, 255, 255])
    assert (np.diff(bar[:, 0]) <= 0).all()


@pytest.mark.parametrize("background", ["white", "black"])
def test_the_numbers_stand_out_from_the_background(background):
    panel = legend_image(iso.Scene([LAND]), 500, iso.Style(background=background))
    assert (panel[..., 3] == 255).all()
    assert np.ptp(panel[:, 35:, 1]) > 150


def test_each_distinct_scale_gets_one_bar():
    def width(*shapes):
        return legend_image(iso.Scene(shapes), 300, iso.Style()).shape[1]

    other = iso.Instances(LAND.replace(colormap=["black", "white"]), np.identity(4))
    assert width(LAND, LAND.replace(pos=(9, 0, 0))) == width(LAND)
    assert width(LAND, other) == 2 * width(LAND)


@pytest.mark.parametrize("height", [1, 7, 40])
def test_a_tiny_picture_gets_a_panel_of_its_height(height):
    assert len(legend_image(iso.Scene([LAND]), height, iso.Style())) == height


def joined(height, rows):
    """The strips of a picture one pixel wide, with its panel."""
    sidebar = Sidebar(iso.Scene([LAND]), (1, height), iso.Style(), wanted=True)
    return sidebar.join_bands(np.zeros((height // rows, rows, 1, 4), np.uint8))


@pytest.mark.parametrize("rows", [7, 700])
def test_a_panel_painted_in_strips_is_the_whole_one(rows):
    whole = legend_image(iso.Scene([LAND]), 1400, iso.Style())
    assert np.array_equal(np.vstack(list(joined(1400, rows)))[:, 1:], whole)


def test_the_panel_of_a_tall_picture_is_never_held_whole():
    tracemalloc.start()
    try:
        whole = sum(strip.nbytes for strip in joined(40_000, 2000))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < whole / 10


def test_a_scene_without_data_has_no_bar():
    shapes = [iso.Cube((0, 0, 0), 1, "red"), iso.Volume(np.ones((2, 2, 2), bool))]
    assert legend_image(iso.Scene(shapes), 300, iso.Style()) is None
