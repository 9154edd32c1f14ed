import numpy as np
import pytest
from tiled_files import BLUE, GREEN, RED, block

import isogl as iso

VIEW, SIZE = iso.Projection((200, 150)), (400, 320)
FLAT = iso.Shading(1, 1, 1)


@pytest.mark.parametrize("upright_first", [False, True])
def test_an_upright_sprite_that_crosses_a_flat_one_is_whole(upright_first):
    rug = iso.Sprite(block(GREEN, width=192), (0, 0, 0), (3, 3, 0))
    for x, y in np.random.default_rng(0).uniform(-1, 3, (20, 2)):
        figure = iso.Sprite(block(BLUE, 48), (x, y, 0), (1, 1, 1.5))
        alone = iso.render(figure, SIZE, VIEW)[..., 3] > 0
        picture = iso.render([figure, rug] if upright_first else [rug, figure], SIZE, VIEW)
        assert (picture[alone] == BLUE).all()


def test_a_large_sprite_walks_round_a_tree_as_a_brick_would():
    def picture(make, *things):
        return iso.render([make(*thing) for thing in things], SIZE, VIEW)

    def sprite(pos, side, height, color):
        return iso.Sprite(block(color, 32 * height, width=64 * side), pos, (side, side, height))

    def brick(pos, side, height, color):
        return iso.Brick(pos, (side, side, height), color, shading=FLAT)

    tree, stone = ((0, 0, 0), 2, 3, GREEN), ((4, 1, 0), 1, 1, RED)
    for step in np.arange(-2, 2, 0.375):
        for x, y in [(step, -2), (2, step), (-step, 2), (-2, -step)]:
            things = ((x, y, 0), 2, 2, BLUE), tree, stone
            assert np.array_equal(picture(sprite, *things), picture(brick, *things))
