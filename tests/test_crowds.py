"""Moving crowds are pasted in software, and show what a new renderer shows."""

import numpy as np
import pytest
import random_scenes

import isogl as iso
from isogl.geometry.rectangles import meeting_pairs, shelved
from isogl.gl import crowd
from isogl.gl.device import headless_device

SIZE = 400, 300
EDGE_SHIFTS = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) / 64
"""A pixel that these change is on an edge, and may go to either side."""
OPAQUE = iso.Style(background="navy")


@pytest.fixture
def pastes(monkeypatch):
    """The plan of each crowd that is pasted."""
    if not headless_device().context.has_libgl:
        pytest.skip("only a software rasteriser pastes")
    seen, real = [], crowd.Paster.paste

    def spy(self, shot, planned, *rest, **options):
        seen.append(planned.collage)
        real(self, shot, planned, *rest, **options)

    monkeypatch.setattr(crowd.Paster, "paste", spy)
    monkeypatch.setattr(crowd, "FEWEST", 20)
    return seen


def figure(rng, width, height, soft=False):
    image = random_scenes.colors(rng, width * height).reshape(height, width, 4)
    alphas = [0, 255, 255, 255, *([30, 160] if soft else [0])]
    image[..., 3] = rng.choice(alphas, (height, width))
    return image


def tile_map(rng, wall_alpha=255):
    floor, wall = (
        iso.render(iso.Brick((0, 0, 0), (1, 1, h), color), None, iso.Projection())
        for h, color in ((0, "olive"), (1, "tan"))
    )
    wall = np.concatenate([figure(rng, wall.shape[1], 9), wall])
    wall[20:40, :, 3] = np.minimum(wall[20:40, :, 3], wall_alpha)
    layers = np.stack([np.ones((30, 30), int), 2 * (rng.random((30, 30)) < 0.1)])
    return iso.TileMap(layers, [floor, wall])


def crowd_of(rng, count, soft=False, **fields):
    frames = [figure(rng, 17, 30, soft), figure(rng, 24, 12, soft)]
    pos = rng.uniform(9, 21, (count, 3)) * (1, 1, 0)
    look = {"frame": rng.integers(2, size=count), "flip_x": rng.random(count) < 0.5}
    look["tint"] = random_scenes.colors(rng, 3)[rng.integers(3, size=count)]
    return iso.Sprite(frames, pos, **{"size": (0.4, 0.4, 1)} | look | fields)


def differences(scene, movers, projection, style=None, frames=4):
    """How far each frame is from a new renderer's, while the movers walk and the view pans."""
    with iso.Renderer(SIZE, style) as renderer:
        for frame in range(frames):
            for id in movers:
                scene.update(id, pos=scene[id].pos + np.array([0.125, -0.25, 0]))
            view = projection.looking_at((15, 15, 0), (200 + 23 * frame, 150))
            shown = renderer.render(scene, view).astype(int)
            new = (iso.render(scene, SIZE, view.panned(*shift), style) for shift in EDGE_SHIFTS)
            yield np.min([np.abs(shown - image).max(2) for image in new], axis=0)


@pytest.mark.parametrize("seed", range(15))
def test_hard_sprites_among_solids_are_exact(pastes, seed):
    rng = np.random.default_rng(seed)
    pos, size = rng.integers(9, 21, (30, 3)) * (1, 1, 0), rng.integers(0, 5, (30, 3)) / 2
    scene = iso.Scene([iso.Brick((0, 0, -1), (15, 30, 1), "gray")])
    scene.add((iso.Brick, iso.Pyramid)[seed % 2](pos, size, random_scenes.colors(rng, 30)))
    scene.add(iso.Line((9, 9, 0), (20, 14, 0), "red", 9 * (seed % 3 == 0) + 1))
    sizes = rng.integers(0, 3, (150, 3)) / 2 if seed > 3 else (0.4, 0.4, 1)
    sprites = crowd_of(rng, 150, size=sizes)
    # Some stand exactly against a face, sunk in the floor, or in the air.
    lift = rng.choice([-0.5, 0, 0, 1], (150, 1)) * (0, 0, seed > 7)
    movers = [scene.add(sprites.replace(pos=(sprites.pos * 4).round() / 4 + lift))]
    if seed % 4 == 1:
        movers.append(scene.add(iso.Cube(rng.uniform(10, 20, (9, 3)) * (1, 1, 0), 1, "white")))
    tile = (64, 128, 32, 83.7, 19.3)[seed % 5]
    projection = iso.Projection((0, 0), tile, tile / 2, tile / 2, (0, 90, 200, 45)[seed % 4])
    for difference in differences(scene, movers, projection):
        assert not difference.any()
    assert len(pastes) == 2


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("with_solids", [False, True])
@pytest.mark.parametrize("wall_alpha", [255, 120])
def test_a_crowd_on_a_map(pastes, soft, with_solids, wall_alpha):
    rng = np.random.default_rng(0)
    scene = iso.Scene([tile_map(rng, wall_alpha)])
    movers = [scene.add(crowd_of(rng, 120, soft))]
    if with_solids:
        movers.append(scene.add(iso.Cube(rng.uniform(10, 20, (9, 3)) * (1, 1, 0), 0.7, "white")))
    for difference in differences(scene, movers, iso.Projection()):
        assert difference.max() <= (2 if soft or wall_alpha < 255 else 0)
    assert len(pastes) == 2
    assert 0 < len(pastes[-1].patches.pixels) < 60


@pytest.mark.parametrize(
    ("style", "fields"),
    [
        (None, {}),  # soft edges on a clear background
        (OPAQUE, {"tint": (255, 255, 255, 3)}),
        (OPAQUE, {"image": [np.full((20, 20, 4), (255, 128, 0, 3))] * 2}),
    ],
)
def test_what_eight_bits_would_spoil_is_not_pasted(pastes, style, fields):
    scene = iso.Scene([crowd_of(np.random.default_rng(0), 100, soft=True).replace(**fields)])
    for difference in differences(scene, [0], iso.Projection(), style):
        assert not difference.any()
    assert pastes == []


def test_shelved_rectangles_keep_apart():
    sizes = np.random.default_rng(0).integers(1, 40, (300, 2))
    corners, height = shelved(sizes, 200)
    cover = np.zeros((height, 200), int)
    for (x, y), (width, tall) in zip(corners, sizes, strict=True):
        cover[y : y + tall, x : x + width] += 1
    assert (cover.max(), cover.sum()) == (1, sizes.prod(1).sum())


def test_meeting_pairs_are_those_that_overlap():
    rng = np.random.default_rng(0)
    a, b = (np.cumsum(rng.integers(1, [[60], [20]], (n, 2, 2)), 1).reshape(n, 4) for n in (90, 20))
    meet = ((a[:, None, :2] < b[:, 2:]) & (b[:, :2] < a[:, None, 2:])).all(2)
    assert sorted(zip(*meeting_pairs(a, b), strict=True)) == list(map(tuple, np.argwhere(meet)))
    assert meeting_pairs(a.repeat(50, 0), b.repeat(50, 0)) is None
