import pickle

import numpy as np
import pytest

import isogl as iso
from isogl.scene.framing import screen_extent
from isogl.shapes.colors import as_color
from isogl.shapes.text import Lettering


def text_pixels(text, size, color, halo=None):
    return Lettering(text, size, as_color(color), halo and as_color(halo)).paint()


def captions(scene):
    rows = scene.table.take(np.arange(len(scene.table)))
    return [rows.assets[number] for number in rows.asset]


@pytest.mark.parametrize("letter", "éßłőệΩἄЖїҕ→²")
def test_the_font_has_latin_greek_and_cyrillic(letter):
    missing = text_pixels("\u4e2d", 24, "black")
    drawn = text_pixels(letter, 24, "black")
    assert drawn[..., 3].any()
    assert not np.array_equal(drawn, missing)


def test_soft_edges_keep_the_colour_of_the_text():
    pixels = text_pixels("Sharp", 20, "#ff8000")
    alpha = pixels[..., 3]
    assert ((alpha > 0) & (alpha < 255)).any()
    assert (pixels[alpha > 0, :3] == (255, 128, 0)).all()


@pytest.mark.parametrize("text", ["jÅf", "Ẫgy\nЩ"])
@pytest.mark.parametrize("size", [9, 16, 70])
def test_no_letter_or_halo_is_clipped(text, size):
    alpha = text_pixels(text, size, "black", "white")[..., 3]
    assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 255


def test_line_ends_and_accents_may_be_spelt_either_way():
    assert np.array_equal(text_pixels("e\u0301\r\nb", 16, "red"), text_pixels("é\nb", 16, "red"))
    assert Lettering("a\x00b\ud800", 16, (0, 0, 0, 255)).lines == ["a\ufffdb\ufffd"]


def test_the_halo_contrasts_with_the_text():
    scene = iso.Scene([iso.Label("A", (0, 0, 0), ["navy", "yellow"])])
    around_dark, around_light = (caption.lettering.halo for caption in captions(scene))
    assert min(around_dark[:3]) > 200
    assert max(around_light[:3]) < 50


@pytest.mark.parametrize("tile_w", [4, 400])
def test_a_label_stands_centred_above_its_point_at_any_zoom(tile_w):
    scene = iso.Scene([iso.Label("Harbour", (3, 3, 0))])
    projection = iso.Projection().with_tile(tile_w)
    x, y = projection.project((3, 3, 0))
    left, top, right, bottom = screen_extent(scene, projection.view)
    assert (left + right) / 2 == pytest.approx(x, abs=0.5)
    assert bottom == y
    assert (right - left, bottom - top) == captions(scene)[0].size


def test_anchor_and_offset_move_a_label():
    scene = iso.Scene([iso.Label("A", (0, 0, 0), anchor=(0, 0), offset=(7, -3))])
    assert screen_extent(scene, iso.Projection().view)[:2].tolist() == [7, -3]


def test_an_update_can_make_a_text_longer():
    scene = iso.Scene([iso.Label(["a", "b"], [(0, 0, 0), (1, 0, 0)])])
    scene.update(0, 1, text="much longer")
    before = scene[0]
    scene.update(0, 0, text="c")
    assert [caption.lettering.text for caption in captions(scene)] == ["c", "much longer"]
    assert before.text.tolist() == ["a", "much longer"]
    assert pickle.loads(pickle.dumps(before)) == before


def test_texts_that_look_alike_stay_apart():
    scene = iso.Scene([iso.Label(["A", "\u0410", "A"], (0, 0, 0))])
    latin, cyrillic, again = captions(scene)
    assert latin is again
    assert cyrillic.lettering.text == "\u0410"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": 7}, "Label.text must be a string"),
        ({"text": "x" * 5000}, "characters in Label.text"),
        ({"text": "W" * 200, "size": 200}, "pixels along the label"),
        ({"text": "WWWWWWWW\n" * 9, "size": 400}, "pixels in the label"),
        ({"size": 0}, "Label.size is 0"),
        ({"text": ["a", "b", "c"], "pos": np.zeros((2, 3))}, "unlike lengths"),
    ],
)
def test_bad_labels_are_refused(fields, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.Label(**{"text": "a", "pos": (0, 0, 0)} | fields)


def test_a_label_is_drawn_over_what_stands_before_it():
    wall = iso.Brick((-9, -9, 0), (18, 18, 1), "green")
    label = iso.Label("H", (0, 0, -1), "red", 40, halo=False)
    pixels = iso.render(iso.Scene([label, wall]), (80, 80), iso.Projection((40, 40)))
    letter = text_pixels("H", 40, "red")[..., 3] == 255
    assert (pixels == (255, 0, 0, 255)).all(2).sum() >= letter.sum() > 100
