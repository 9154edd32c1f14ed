"""SVG files are rasterised by resvg, and compared with the renderer's picture."""

import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

import isogl as iso
from isogl.shapes.text import font
from isogl.style import as_style
from isogl.writers.svg import write_svg

SIZE = (320, 240)
SVG = "{http://www.w3.org/2000/svg}"


def svg_of(scene, projection, style=None, size=SIZE, **options):
    file = io.BytesIO()
    write_svg(scene, file, size, projection, as_style(style), **options)
    return file.getvalue().decode()


def rasterised(svg):
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True, font_files=[font(9).path])
    return np.array(Image.open(io.BytesIO(bytes(png))).convert("RGBA"))


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


def differences(scene, projection, drawn):
    """Which pixels differ from the renderer's, of those that are not beside an edge."""
    fine = iso.render(scene, (3 * SIZE[0], 3 * SIZE[1]), projection.zoomed(3)).view("<u4")[..., 0]
    around = sliding_window_view(np.pad(fine, 2, "edge"), (7, 7))[::3, ::3]
    plain = around.min((2, 3)) == around.max((2, 3))
    wanted = fine[1::3, 1::3, None].copy().view(np.uint8)
    assert (plain & (wanted[..., 3] > 0)).sum() > 1000
    return plain & (np.abs(premultiplied(drawn) - premultiplied(wanted)).max(2) > 4)


def assert_shows_the_render(shapes, **view):
    scene = iso.Scene(shapes)
    projection = iso.Projection(**view).fit(scene.bounds, SIZE)
    assert not differences(scene, projection, rasterised(svg_of(scene, projection))).sum()


def elements(svg, name):
    return list(ElementTree.fromstring(svg).iter(SVG + name))


def random_solids(rng, count=5, alphas=(255,)):
    """Solids on a coarse lattice, so that they cross and share planes."""

    def fields(width=3):
        colors = np.column_stack([rng.integers(40, 256, (count, 3)), rng.choice(alphas, count)])
        return rng.integers(0, 10, (count, 3)) / 2, rng.integers(1, 7, (count, width)) / 2, colors

    return [
        iso.Brick(*fields()),
        iso.Pyramid(*fields()),
        iso.Slope(*fields(), rng.choice(["+x", "-x", "+y", "-y"], count)),
        iso.Side(*fields(2), rng.choice(["xz", "yz"], count)),
    ]


def cycle(alpha):
    corners = [(1, 0, 0), (0, 0, 1), (0, 1, 0)]
    sizes = [(1, 1, 2), (1, 2, 1), (2, 1, 1)]
    return iso.Brick(corners, sizes, [(255, 0, 0, alpha), (0, 255, 0, alpha), (0, 0, 255, alpha)])


def picture(color, size=(48, 64)):
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    pixels[:, 8:], pixels[:16, :24] = color, (250, 250, 250, 255)
    return pixels


def turned(degrees, axis, move):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.identity(4)
    matrix[:3, :3] = np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, (0, 1))
    matrix[:3, 3] = move
    return matrix


@pytest.mark.parametrize("seed", range(6))
def test_crossing_solids_and_shared_planes(seed):
    yaw, cut = (0, 90, 33, 45, 200, 0)[seed], (None, None, None, None, 3.2, 3)[seed]
    assert_shows_the_render(random_solids(np.random.default_rng(seed)), yaw=yaw, cut=cut)


@pytest.mark.parametrize("seed", range(3))
def test_translucent_solids_among_opaque_ones(seed):
    shapes = random_solids(np.random.default_rng(seed), 3, alphas=(255, 140))
    assert_shows_the_render(shapes, yaw=seed * 50)


@pytest.mark.parametrize("alpha", [255, 150])
def test_a_cycle_of_overlaps(alpha):
    assert_shows_the_render([cycle(alpha)])
    scene = iso.Scene([cycle(alpha)])
    assert elements(svg_of(scene, iso.Projection((160, 120))), "path")


def test_far_from_the_origin():
    shapes = random_solids(np.random.default_rng(9))
    assert_shows_the_render([shape.replace(pos=shape.pos + 1e7) for shape in shapes], yaw=10)


@pytest.mark.parametrize(("yaw", "cut"), [(0, None), (160, 2.5)])
def test_grids(yaw, cut):
    rng = np.random.default_rng(1)
    cells = rng.integers(0, 4, (5, 5, 5)) * (rng.random((5, 5, 5)) < 0.5)
    voxels = iso.Voxels(cells, ["black", "red", "gold", "#3080ff80"])
    land = iso.Heightmap(rng.random((6, 6)) * 3, scale=1, base=0, pos=(3, 2, 0))
    assert_shows_the_render([voxels, land, iso.Cube((0, 3, 1), 2.5, "teal")], yaw=yaw, cut=cut)


@pytest.mark.parametrize("cut", [None, 1.3])
def test_instances(cut):
    model = [
        iso.Voxels(np.arange(8).reshape(2, 2, 2)),
        iso.Pyramid((0, 2, 0), (2, 2, 3), "tomato"),
    ]
    places = [turned(0, 2, (0, 0, 0)), turned(30, 2, (5, 0, 0.5)), np.diag([-1, 1, 1.5, 1])]
    places += [turned(90, 0, (1, 9, 0)), turned(25, 1, (5, 5, 1))]
    assert_shows_the_render([iso.Instances(model, places)], cut=cut)


@pytest.mark.parametrize("cut", [None, 1.5])
def test_solids_hide_lines(cut):
    starts, ends = (
        [(-1, 1, 1), (0, 0, 0), (3, 3, 0), (3, -1, 0)],
        [(5, 1, 1), (4, 4, 0), (3, 3, 3), (3, 4, 0)],
    )
    shapes = [
        iso.Brick((-1, -1, -1), (6, 6, 1), "silver"),
        iso.Cube((0, 0, 0), 2, "orange"),
        iso.Line(starts, ends, ["red", "blue", "green", "purple"], 8),
        iso.Cube((3.5, 0, 0), 1.4, "#00ffff80"),
    ]
    scene = iso.Scene(shapes)
    projection = iso.Projection(cut=cut).fit(scene.bounds, SIZE)
    drawn, wanted = rasterised(svg_of(scene, projection)), iso.render(scene, SIZE, projection)
    around = sliding_window_view(np.pad(wanted.view("<u4")[..., 0], 1, "edge"), (3, 3))
    plain = around.min((2, 3)) == around.max((2, 3))
    assert np.abs(premultiplied(drawn) - premultiplied(wanted))[plain].max() <= 4


def test_sprites_among_solids():
    places = [(0, 0, 0), (2, 2, 0), (3.5, 1.5, 0), (1, 3, 0)]
    shapes = [
        iso.Brick((-1, -1, -0.5), (6, 6, 0.5), "silver"),
        iso.Sprite(picture((0, 120, 0, 255)), places, flip_x=[0, 1, 0, 1]),
        iso.Sprite(picture((200, 0, 0, 160)), (3, 3, 0), (1, 1, 0), tint="#ffff80c0"),
        iso.Brick([(1, 0, 0), (2.5, 2.5, 0)], (1, 1, 1.5), ["orange", "#4040ff90"]),
    ]
    assert_shows_the_render(shapes)
    assert len(elements(svg_of(iso.Scene(shapes), iso.Projection((160, 60))), "image")) == 2


def test_a_brick_on_a_map():
    y, x = np.indices((32, 64)) + 0.5
    floor = (np.abs(x - 32) / 2 + np.abs(y - 16) <= 16)[..., None] * np.uint8([90, 160, 90, 255])
    tiles = np.ones((2, 4, 4), int)
    tiles[1] = 0
    tiles[1, 1, 1] = tiles[1, 3, 2] = 2
    tile_map = iso.TileMap(tiles, [floor, picture((120, 60, 0, 255), (64, 80))])
    assert_shows_the_render([tile_map, iso.Brick((2, 2, 0), (1, 1, 1.5), "crimson")])


def test_the_comparison_can_fail():
    scene, projection = iso.Scene([cycle(255)]), iso.Projection((160, 120))
    other = iso.Scene([cycle(255).replace(color="red")])
    assert differences(scene, projection, rasterised(svg_of(other, projection))).any()


def test_a_tidy_scene_gives_the_very_same_pixels():
    scene = iso.Scene([iso.Brick((0, 0, 0), (4, 4, 1), "seagreen"), iso.Cube((1, 1, 1), 2, "red")])
    projection, style = iso.Projection((160, 100)), iso.Style(background="ivory")
    drawn = rasterised(svg_of(scene, projection, style))
    assert np.array_equal(drawn, iso.render(scene, SIZE, projection, style))


@pytest.mark.parametrize("antialias", [False, True])
def test_no_hairlines_between_faces(antialias):
    floor = iso.Cube(np.argwhere(np.ones((40, 40, 1))) - (20, 20, 1), 1, "white")
    projection = iso.Projection((160.3, 120.6), 27.3, 13.9, yaw=7)
    style = iso.Style(background="black", antialias=antialias)
    drawn = rasterised(svg_of(iso.Scene([floor]), projection, style))
    assert drawn[60:180, 60:260, :3].min() >= 248


def test_hidden_faces_are_left_out():
    block = iso.Cube(np.argwhere(np.ones((6, 6, 6))), 1, "red")
    svg = svg_of(iso.Scene([block]), iso.Projection((160, 120)).with_tile(32, (160, 120)))
    assert len(elements(svg, "polygon")) == 3 * 36
    assert not elements(svg, "path")


def test_labels_stay_text():
    text = "<script>alert('Ж & \"Ω\"')</script>]]>"
    scene = iso.Scene([iso.Label([text, "bell\x07\ntwo"], [(0, 0, 0), (2, 2, 0)])])
    svg = svg_of(scene, iso.Projection((160, 100)))
    assert [e.text for e in elements(svg, "text")] == [text, "bell\ufffd", "two"]
    assert not elements(svg, "script")


def test_a_label_lies_where_the_renderer_puts_it():
    scene, projection = (
        iso.Scene([iso.Label("Hafen", (0, 0, 0), size=40)]),
        iso.Projection((160, 120)),
    )
    drawn, wanted = rasterised(svg_of(scene, projection)), iso.render(scene, SIZE, projection)
    first, second = (np.argwhere(pixels[..., 3] > 128) for pixels in (drawn, wanted))
    assert np.abs(first.min(0) - second.min(0)).max() <= 2
    assert np.abs(first.max(0) - second.max(0)).max() <= 2


def test_a_colour_bar_widens_the_picture():
    scene = iso.Scene([iso.Heightmap(np.arange(16.0).reshape(4, 4))])
    drawn = rasterised(svg_of(scene, iso.Projection((300, 60)), colorbar=True))
    assert drawn.shape[1] > SIZE[0]
    assert drawn[:, SIZE[0] - 1, 3].any()
    assert not drawn[:, SIZE[0] + 1, 3].any()
    assert drawn[:, SIZE[0] + 15, 3].any()


def test_an_empty_scene_is_its_background():
    drawn = rasterised(svg_of(iso.Scene(), iso.Projection(), iso.Style(background="navy")))
    assert (drawn == (0, 0, 128, 255)).all()


def test_no_gl_is_loaded(tmp_path):
    code = "import sys, isogl; isogl.export(isogl.Cube((0, 0, 0), 1, 'red'), 'a.svg')"
    check = "assert 'moderngl' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"{code}; {check}"], cwd=tmp_path, check=True)
    assert len(elements((tmp_path / "a.svg").read_text(), "polygon")) == 3
