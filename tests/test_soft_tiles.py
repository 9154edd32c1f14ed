"""A translucent tile is blended once, between what is behind it and what is before it."""

import numpy as np
import pytest

import isogl as iso

SIZE, PROJECTION = (400, 300), iso.Projection((200, 60))
WALL_COLOR, BEHIND, BEFORE = (255, 0, 0, 200), (1.4, 1.4, 0), (2.6, 2.6, 0)
WALL = iso.TileMap(np.diag([0, 0, 1]), [np.full((96, 64, 4), WALL_COLOR, np.uint8)])


def sprite(color, pos):
    return iso.Sprite(np.full((64, 32, 4), color, np.uint8), pos, (0.5, 0.5, 2))


def cube(color):
    return iso.Cube((1, 1, 0), 0.9, color, iso.Shading(1, 1, 1))


@pytest.mark.parametrize("near", [None, (0, 0, 255, 10), (0, 0, 255, 255)])
@pytest.mark.parametrize("far", [(0, 255, 0, 51), (0, 255, 0, 255)])
@pytest.mark.parametrize("make", [cube, lambda color: sprite(color, BEHIND)])
def test_the_layers_blend_from_far_to_near(make, far, near):
    shapes = [WALL, make(far), *([sprite(near, BEFORE)] if near else [])]
    expected = np.zeros(3)
    for *rgb, alpha in filter(None, (far, WALL_COLOR, near)):
        expected += (rgb - expected) * alpha / 255
    image = iso.render(shapes, SIZE, PROJECTION, iso.Style(background="black"))
    assert np.abs(image[120, 200, :3] - expected).max() <= 1


def test_light_on_a_shape_does_not_darken_the_tile_before_it():
    style = iso.Style(background="black", outline=1, occlusion=1, shadows=1)
    shapes = [WALL, cube("white"), iso.Cube((1.2, 1.2, 0.9), 0.4, "white")]
    wall = iso.render(WALL, SIZE, PROJECTION)[..., 3] > 0
    assert iso.render(shapes, SIZE, PROJECTION, style)[wall, 0].min() == 200
