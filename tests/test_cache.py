"""A renderer that lives long shows what a new one shows."""

import numpy as np
import pytest
import random_scenes
from oracle import Oracle
from random_scenes import SIZE

import isogl as iso
from isogl.gl.compositor import Compositor
from isogl.gl.still import Still

STYLES = [
    "flat",
    "flat",
    iso.Style(background=(20, 30, 60, 200)),
    "outline",
    "soft",
    iso.Style(pixel=3),
]


def assert_as_new(renderer, scene, projection):
    """Only an edge pixel, which changes when the view moves by 1/32 px, may differ."""
    image = renderer.render(scene, projection).astype(int)

    def differs(shift):
        new = iso.render(scene, renderer.size, projection.panned(*shift), renderer.style)
        return np.abs(image - new).max(2) > (3 if renderer.style.is_lit else 0)

    wrong = differs((0, 0))
    assert wrong.mean() < 0.01
    for shift in ((1, 1), (1, -1), (-1, 1), (-1, -1), (0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1)):
        if wrong.any():
            wrong &= differs(np.array(shift) / 32)
    # A shadow's tap is an edge of its own, and moves the colour by a step.
    assert wrong.sum() <= (4 if renderer.style.is_lit else 0)


def any_shape(rng, **options):
    pos = np.ceil(rng.uniform(0, 6, (12, 3))) * (1, 1, 0.5)
    match rng.integers(9):
        case 0:
            width = rng.integers(1, 6, 3)
            return iso.Line(
                pos[:3], pos[3:6], random_scenes.colors(rng, 3, options["glass"]), width
            )
        case 1:
            image = random_scenes.colors(rng, 40 * 24, 0.3).reshape(40, 24, 4)
            return iso.Sprite(image, pos + rng.random((12, 3)) * (1, 1, 0))
        case 2:
            return random_scenes.shape(rng, "brick", count=14, **options)
    return random_scenes.shape(rng, rng.choice(random_scenes.KINDS), **options)


def edit(rng, scene, id):
    shape = scene[id]
    step = rng.integers(-1, 2, 3)
    if isinstance(shape, iso.Voxels):
        cell = tuple(rng.integers(0, shape.grid.shape))
        change = [{"grid": rng.integers(4)}, {"pos": shape.pos + step}][rng.random() < 0.2]
        scene.update(id, cell, **change)
    elif isinstance(shape, iso.Instances):
        scene.update(id, (0, slice(3), 3), transforms=rng.integers(0, 5, 3))
    elif isinstance(shape, iso.Line):
        scene.update(id, 1, end=shape.end[1] + step)
    elif rng.random() < 0.3 and not isinstance(shape, iso.Sprite):
        scene.update(id, 0, color=random_scenes.colors(rng, 1, 0.5)[0])
    else:
        scene.update(id, pos=shape.pos + step)


@pytest.mark.parametrize("seed", range(18))
def test_any_sequence_of_changes(seed):
    rng = np.random.default_rng(seed)
    options = {"glass": (0, 0.3)[seed % 2], "unit": (None, 1, 1)[seed % 3]}
    scene = iso.Scene(any_shape(rng, **options) for _ in range(8))
    crowd = scene.add(random_scenes.shape(rng, "brick", count=12, **options))
    projection = random_scenes.view(rng, 24, yaw=0)
    with iso.Renderer(SIZE, STYLES[seed // 3]) as renderer:
        for frame in range(30):
            if 8 <= frame < 24:
                scene.update(crowd, pos=scene[crowd].pos + rng.integers(-1, 2, (12, 3)) * (1, 1, 0))
            match rng.integers(12):
                case 0:
                    projection = projection.zoomed(rng.choice([0.7, 1.4]), (120, 90))
                case 1:
                    projection = random_scenes.view(rng, projection.tile_w)
                case 2:
                    scene.add(any_shape(rng, **options))
                case 3:
                    scene.remove(rng.choice([id for id in scene if id != crowd]))
                case 4 | 5 | 6:
                    edit(rng, scene, rng.choice(list(scene)))
                case 7 | 8 | 9 | 10:
                    target = rng.uniform((20, 20), (220, 160))
                    projection = projection.looking_at((4, 4, 2), tuple(target))
            assert_as_new(renderer, scene, projection)


def city(side):
    rng = np.random.default_rng(0)
    pos = np.indices((side, side, 1)).reshape(3, -1).T * 2
    return iso.Brick(
        pos, rng.uniform(1, 1.9, pos.shape) * (1, 1, 2), random_scenes.colors(rng, len(pos))
    )


@pytest.fixture
def painted(monkeypatch):
    """The areas that renderers draw the still scene into."""
    areas, paint, paint_layer = [], Compositor.paint, Still._paint_layer
    monkeypatch.setattr(Compositor, "paint", lambda *a: (areas.append(a[-1].area), paint(*a)))
    monkeypatch.setattr(
        Still, "_paint_layer", lambda *a: (areas.append(a[-1].rect.area), paint_layer(*a))
    )
    return areas


@pytest.mark.parametrize("style", ["flat", "soft"])
@pytest.mark.parametrize("step", [(37, 0), (-37, 11), (0, -64), (700, 500)])
def test_a_long_pan(step, style):
    scene, projection = iso.Scene([city(300)]), iso.Projection((0, -2400), 16, 8, 8)
    with iso.Renderer((250, 170), style) as renderer:
        for _ in range(20 if step[0] < 100 else 3):
            projection = projection.panned(*step)
            assert_as_new(renderer, scene, projection)


def test_only_what_changes_is_drawn(painted):
    scene, projection = iso.Scene(), iso.Projection((500, -400), 16, 8, 8)
    id = scene.add(city(100))
    with iso.Renderer((1024, 768)) as renderer:
        renderer.draw(scene, projection)
        painted.clear()
        renderer.draw(scene, projection)
        assert painted == []
        scene.update(id, 5050, size=(1, 1, 6))
        renderer.draw(scene, projection)
        assert 0 < sum(painted) <= 96 * 128
        painted.clear()
        for x in range(8, 520, 8):
            renderer.draw(scene, projection.panned(x, 0))
        assert 512 * 768 <= sum(painted) <= (512 + 160) * 768


@pytest.mark.parametrize("glass", [False, True])
def test_movers_do_not_redraw_the_still_scene(painted, glass):
    scene, projection = iso.Scene([city(30)]), iso.Projection((120, -200), 24, 12, 12)
    if glass:
        scene.add(iso.Brick((20, 26, 0), (12, 0.2, 5), (0, 120, 255, 90)))
    pos = np.random.default_rng(1).uniform(18, 30, (40, 3)) * (1, 1, 0.05)
    id = scene.add(iso.Cube(pos, 1, "white"))
    with iso.Renderer(SIZE) as renderer:
        for frame in range(8):
            scene.update(id, pos=pos + (frame * 0.3, 0, 0))
            painted.clear()
            renderer.draw(scene, projection)
            assert frame < 3 or painted == []
            assert_as_new(renderer, scene, projection)


def test_movers_that_turn_into_lines(nothing_is_slight):
    places = np.tile(np.identity(4), (12, 1, 1))
    scene = iso.Scene([iso.Instances(iso.Cube((0, 0, 0), 1, "red"), places)])
    with iso.Renderer(SIZE) as renderer:
        for frame in range(7):
            if frame == 4:
                scene.update(0, model=iso.Line((0, 0, 0), (1, 0, 2), "blue", 3))
            scene.update(0, (..., 0, 3), transforms=np.arange(12) + frame / 4)
            assert_as_new(renderer, scene, iso.Projection((40, 40), 24, 12, 12))


def test_two_renderers_follow_one_scene_at_their_own_pace():
    scene, projection = iso.Scene(), iso.Projection((120, 10), 16, 8, 8)
    id = scene.add(city(8))
    with iso.Renderer(SIZE) as eager, iso.Renderer((100, 90)) as lazy:
        lazy.draw(scene, projection)
        for index in range(64):
            scene.update(id, index, color="red")
            eager.draw(scene, projection)
        assert_as_new(lazy, scene, projection)
        for _ in range(3000):  # more than the table keeps dead rows for
            scene.remove(scene.add(iso.Cube((1, 1, 5), 1, "blue")))
        scene.update(id, 3, color="lime")
        assert_as_new(lazy, scene, projection)
        assert_as_new(eager, scene, projection)


@pytest.mark.parametrize("seed", range(8))
def test_a_simulation_draws_only_its_last_solids(painted, seed):
    rng = np.random.default_rng(seed)
    scene = random_scenes.scene(rng, kinds=random_scenes.KINDS, unit=1)
    wall = scene.add(iso.Brick((1, 1, 0), (4, 1, 2), "tan"))
    agents = scene.add(
        random_scenes.shape(rng, random_scenes.KINDS[seed % 5], count=3 + seed, unit=1)
    )
    projection = random_scenes.view(rng, 26)
    with iso.Renderer(SIZE) as renderer:
        for step in range(16):
            scene.update(agents, pos=rng.integers(0, 5, (3 + seed, 3)) * (1, 1, step % 2))
            if step == 4:
                scene.update(wall, pos=(2, 3, 0))
            elif step == 8:
                projection = projection.panned(9, -3)
            elif step in (3, 7):
                scene.update(agents, 0, color="black", shading=iso.Shading(1, step / 8, 0.3))
            elif step == 11:
                scene.update(agents, 1, size=5)
            elif step == 12:
                scene.add(iso.Cube((1, 1, 0), 2, "white"))
            painted.clear()
            renderer.draw(scene, projection)
            assert painted == [] or step % 4 < 3
            wrong = Oracle(scene, SIZE, projection).wrong_pixels(image := renderer.read())
            # The oracle cannot see the edge of a solid that only touches a face from behind.
            new = iso.render(scene, SIZE, projection)
            assert len(wrong) < 2 and all((image[y, x] == new[y, x]).all() for y, x in wrong)
