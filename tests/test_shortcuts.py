"""Each way of saving work is taken where it should be, and changes no pixel."""

import numpy as np
import pytest
import random_scenes
from oracle import Oracle
from random_scenes import SIZE

import isogl as iso
from isogl.gl import grid_batches, occlusion, painter
from isogl.gl.device import Device
from isogl.scene.table import Table

SOLIDS = random_scenes.KINDS[:5]


@pytest.fixture
def draws(monkeypatch):
    """The size and the features of each draw call."""
    seen, real = [], Device.draw

    def spy(self, stage, batch, features=(), **uniforms):
        seen.append((batch.size, set(features)))
        real(self, stage, batch, features, **uniforms)

    monkeypatch.setattr(Device, "draw", spy)
    return seen


@pytest.mark.parametrize("is_slight", [True, False])
@pytest.mark.parametrize("seed", range(9))
def test_opaque_solids_alone(request, seed, is_slight):
    if not is_slight:
        request.getfixturevalue("nothing_is_slight")
    rng = np.random.default_rng(seed)
    scene = random_scenes.scene(rng, kinds=SOLIDS, unit=(None, 1, 0.7)[seed // 3])
    scene.add(iso.Brick((-1e7, 50, 0), 2, "red"))
    projection = random_scenes.view(rng, (9, 26, 70)[seed % 3])
    assert Oracle(scene, SIZE, projection).wrong_pixels(iso.render(scene, SIZE, projection)) == []


@pytest.mark.parametrize("seed", range(8))
def test_painting_without_depth(monkeypatch, nothing_is_slight, draws, seed):
    monkeypatch.setattr(painter, "_WORTH_SORTING", 0)
    rng = np.random.default_rng(seed)
    cells = rng.permutation(np.argwhere(np.ones((4, 4, 2))))[:24] * 2
    sizes, colors = rng.choice([1.5, 2], (24, 3)), random_scenes.colors(rng, 24)
    makers = iso.Brick, iso.Pyramid, iso.Slope
    scene = iso.Scene(make(cells[i::3], sizes[i::3], colors[i::3]) for i, make in enumerate(makers))
    projection = random_scenes.view(rng, 40, yaw=0 if seed < 2 else None)
    with iso.Renderer(SIZE) as renderer:
        for step, is_painted in enumerate([True, True, True, False]):
            projection = projection.zoomed(1.05, (120, 90))
            if step == 2:
                scene.update(0, color=colors[:8])
            if step == 3:
                scene.add(iso.Brick((0.5, 0.5, 0.5), (7, 7, 1), "white"))  # through the others
            image = renderer.render(scene, projection)
            assert ("PAINT" in draws[-1][1]) == is_painted
            assert Oracle(scene, SIZE, projection).wrong_pixels(image) == []


@pytest.mark.parametrize("seed", range(6))
def test_solids_that_a_crowd_hides_are_not_drawn(monkeypatch, draws, seed):
    rng = np.random.default_rng(seed)
    pos, size = rng.uniform(-8, 14, (20_000, 3)), rng.uniform(0.5, 2, (20_000, 3))
    pos, size = (np.ceil(pos), np.ceil(size)) if seed % 2 else (pos, size)
    make = (iso.Brick, iso.Brick, iso.Slope)[seed % 3]
    scene = iso.Scene([make(pos, size, random_scenes.colors(rng, len(pos)))])
    projection = random_scenes.view(rng, 14).replace(cut=9.5 if seed > 3 else None)
    image, drawn = iso.render(scene, SIZE, projection), sum(count for count, _ in draws)
    draws.clear()
    monkeypatch.setattr(occlusion, "_CROWDED", np.inf)
    assert np.array_equal(image, iso.render(scene, SIZE, projection))
    assert drawn < sum(count for count, _ in draws)


@pytest.mark.parametrize("seed", range(10))
def test_voxels_that_others_hide_are_not_drawn(monkeypatch, draws, seed):
    monkeypatch.setattr(grid_batches, "_WORTH_KEEPING", 0)
    rng = np.random.default_rng(seed)
    grid = np.kron(rng.random((8, 8, 6)) < 0.5, np.ones((3, 3, 3), int))
    grid *= rng.integers(0, (40, 4)[seed % 3 == 0], grid.shape)
    palette = random_scenes.colors(rng, 40, glass=0.1 * (seed % 2))
    scene = iso.Scene([iso.Voxels(grid, palette, (-8, -8, -6), cell=(1, 1, (1, 0.6)[seed > 7]))])
    projection = random_scenes.view(rng, 5, yaw=(0, 90, 180)[seed] if seed < 3 else None)
    projection = projection.replace(cut=6.4 if seed in (1, 5) else None)
    with iso.Renderer(SIZE) as renderer:
        for step in range(4):
            projection = projection.zoomed(0.97, (120, 90))
            if step == 2:
                scene.update(0, (slice(12), slice(None), slice(6, None)), grid=0)
            draws.clear()
            image, drawn = renderer.render(scene, projection), draws[0][0]
            draws.clear()
            new = iso.render(scene, SIZE, projection)
            assert (image != new).any(2).sum() <= 1  # an edge pixel
            assert drawn < draws[0][0] * 0.8 if step % 2 else drawn == draws[0][0]


@pytest.mark.parametrize("on_map", [False, True])
def test_hard_sprites_near_to_far_show_what_blending_shows(monkeypatch, draws, on_map):
    rng = np.random.default_rng(0)
    image = random_scenes.colors(rng, 40 * 24).reshape(40, 24, 4) * (rng.random((40, 24, 1)) < 0.7)
    tiles = [
        iso.render(iso.Brick((0, 0, 0), (1, 1, h), "tan"), None, iso.Projection()) for h in (0, 1)
    ]
    scene = iso.Scene([iso.TileMap(1 + (rng.random((5, 5)) < 0.2), tiles)] if on_map else [])
    scene.add(iso.Brick((2, 2, 0), (1, 2, 1), "gray"))
    pos = rng.uniform(0, 5, (60, 3)) * (1, 1, 0)
    crowd = scene.add(iso.Sprite(image, pos, (0.4, 0.4, 1), tint=random_scenes.colors(rng, 60)))
    with iso.Renderer(SIZE) as renderer:
        for frame in range(5):
            projection = iso.Projection((120 + 40 * frame, 30))
            scene.update(crowd, pos=pos + (frame * 0.1, 0, 0))
            shown = renderer.render(scene, projection)
            assert "CUTOUT" in draws[-1][1]
            with monkeypatch.context() as patch:
                patch.setattr(Table, "are_cutouts", lambda self, rows: not len(rows))
                assert np.array_equal(shown, iso.render(scene, SIZE, projection))


def test_peeling_stops_once_no_light_gets_through(draws):
    rng = np.random.default_rng(0)
    colors = np.insert(rng.integers(0, 256, (60, 3)), 3, 140, axis=1)
    scene = iso.Scene([iso.Cube(rng.uniform(2, 3, (60, 3)), 2, colors)])
    projection = random_scenes.view(rng, 30)
    oracle = Oracle(scene, SIZE, projection)
    assert oracle.wrong_pixels(iso.render(scene, SIZE, projection)) == []
    assert sum("PEEL" in features for _, features in draws) <= 10 < oracle.layers.max()


@pytest.mark.parametrize("seed", range(8))
def test_far_voxels_are_drawn_four_at_a_time(monkeypatch, draws, seed):
    monkeypatch.setattr(grid_batches, "_CROWDED", 0)
    rng = np.random.default_rng(seed)
    grid = rng.integers(1, 3, (9, 8, 7)) * (rng.random((9, 8, 7)) < (0.3, 0.9)[seed % 2])
    cell = (1, 1, 1) if seed < 4 else rng.uniform(0.5, 1, 3)
    voxels = iso.Voxels(grid, random_scenes.colors(rng, 3), (0, 0, -1), cell=cell)
    scene = iso.Scene([iso.Cube((2, 2, 3), 3, "red"), voxels, iso.Cube((5, 4, 2), 4, "blue")])
    projection = random_scenes.view(rng, 5.5, yaw=(0, 90)[seed] if seed < 2 else None)
    image = iso.render(scene, SIZE, projection)
    assert draws[1][0] < np.count_nonzero(grid) / 3
    assert Oracle(scene, SIZE, projection).wrong_pixels(image) == []
    projection = projection.replace(cut=3.5)
    lit = iso.render(scene, SIZE, projection, "outline")
    monkeypatch.setattr(grid_batches, "_WIDEST_CLUSTERED", 0)
    assert (lit != iso.render(scene, SIZE, projection, "outline")).any(2).sum() <= 1  # on an edge
