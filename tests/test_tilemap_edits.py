"""An edit of a map redraws little, and leaves the picture that a new renderer gives."""

import numpy as np
import pytest
from tiled_files import BLUE, GREEN, RED, WHITE, D, H, V, block, solid

import isogl as iso
from isogl.gl.compositor import Compositor
from isogl.shapes.tiles import ImageLayer, MapObject, ObjectLayer, Tile, TileLayer

SIZE = 640, 480
TILESET = [
    block(GREEN),
    block(RED, 160),
    Tile(block(BLUE, 64), offset=(70, -90)),
    Tile(solid(WHITE, 200, 20), offset=(-40, 60)),
    Tile(block(GREEN), frames=((2, 1), (3, 1), (1, 1))),
    np.zeros((32, 64, 4), np.uint8),
]
GRIDS = [iso.DiamondGrid(64, 32), iso.StaggeredGrid(64, 32, "x", "even")]


def field(grid, side=24):
    """A floor, and a layer over it whose tall corners already span the map's box."""
    tiles = np.zeros((2, side, side), int)
    tiles[0], tiles[1, :: side - 1, :: side - 1] = 1, [[2 | D, 3], [4 | D, 2]]
    return iso.TileMap(tiles, TILESET, grid, ["floor", TileLayer("things", offset=(9, -13))])


def centred(scene, zoom=1):
    view = iso.Projection(tile_w=64 * zoom, tile_h=32 * zoom, z_scale=32 * zoom)
    return view.panned(*np.round(np.divide(SIZE, 2) - view.project(scene.bounds.mean(0))))


def assert_as_new(renderer, scene, view):
    new = iso.render(scene, SIZE, view, renderer.style)
    assert np.abs(renderer.render(scene, view).astype(int) - new).max() <= 1


@pytest.fixture
def painted(monkeypatch):
    """The areas of the rectangles that have been painted."""
    areas, paint = [], Compositor.paint

    def counting(self, scene, view, out, rect):
        areas.append(rect.area)
        paint(self, scene, view, out, rect)

    monkeypatch.setattr(Compositor, "paint", counting)
    return areas


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize(
    ("zoom", "style", "movers"),
    [(1, "flat", 0), (1, "flat", 12), (0.375, "flat", 0), (3, "flat", 12), (1, "soft", 0)],
)
def test_an_edited_map_looks_as_new(grid, zoom, style, movers):
    rng, scene = np.random.default_rng(1), iso.Scene([field(grid)])
    view, middle = centred(scene, zoom), scene.bounds.mean(0) * (1, 1, 0)
    scene.add(iso.Cube(middle, 1, "gold"))
    places = middle + rng.uniform(-3, 3, (12, 3)) * (1, 1, 0)
    walkers = scene.add(iso.Sprite(block(WHITE, 48, width=32), places, (0.5, 0.5, 1.5)))
    with iso.Renderer(SIZE, style) as renderer:
        for step in range(8):
            if movers:
                scene.update(walkers, pos=places + (step / 7, 0, 0))
            renderer.draw(scene, view)
            index = rng.integers(2, size=5), *rng.integers(10, 14, (2, 5))
            flips = rng.choice([0, D, H, V | D], 5)
            scene.update(0, index, tiles=rng.integers(7, size=5) | flips)
            assert_as_new(renderer, scene, view)
            scene.update(0, time=step + 1)
            assert_as_new(renderer, scene, view)


def test_one_cell_and_its_animation_repaint_only_their_surroundings(painted):
    scene = iso.Scene([field(GRIDS[0])])
    view = centred(scene)
    with iso.Renderer(SIZE) as renderer:
        renderer.draw(scene, view)
        for index, fields, most in [
            ((0, 12, 12), {"tiles": 0}, 0.1),
            ((1, 12, 12), {"tiles": 5}, 0.5),
            (..., {"time": 1}, 0.5),
        ]:
            painted.clear()
            scene.update(0, index, **fields)
            renderer.draw(scene, view)
            assert 0 < sum(painted) < most * SIZE[0] * SIZE[1]
        painted.clear()
        scene.update(0, time=1.5)
        renderer.draw(scene, view)
        assert not painted


def test_objects_images_layers_and_growth_show_at_once():
    objects = [MapObject((x, 2), rotation=30 * x) for x in (-9, 0, 9)] + [MapObject((0, 9))]
    layers = [
        ImageLayer("sky"),
        ObjectLayer("things", objects=objects),
        TileLayer("a", size=(2, 1)),
    ]
    scene = iso.Scene([iso.TileMap([1, 2, 1, 2, 2, 1, 0], TILESET, GRIDS[0], layers)])
    view = centred(scene)
    edits = [(2, {"tiles": 3}), (2, {"tiles": 0}), (0, {"tiles": 4}), (6, {"tiles": 2})]
    edits += [(..., {"hidden": "a"}), (5, {"tiles": 3}), (2, {"tiles": 5, "hidden": ()})]
    with iso.Renderer(SIZE) as renderer:
        for index, fields in [*edits, (2, {"tiles": 5, "time": 1}), (..., {"time": 2})]:
            renderer.draw(scene, view)
            scene.update(0, index, **fields)
            assert_as_new(renderer, scene, view)


def test_an_edit_of_a_thinned_out_map_repaints_the_enlarged_tile():
    tiles = np.ones((1500, 1500), np.uint8)
    tiles[0, 0] = 2
    scene = iso.Scene([iso.TileMap(tiles, [block(GREEN), solid(RED, 64, 4000)], GRIDS[0])])
    view = centred(scene, 1 / 128)
    with iso.Renderer(SIZE) as renderer:
        renderer.draw(scene, view)
        scene.update(0, (748, 748), tiles=2)
        assert_as_new(renderer, scene, view)
