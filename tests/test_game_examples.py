import runpy
from itertools import pairwise
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_hero_walks_round_the_walls_to_the_clicked_tile():
    example = runpy.run_path(str(EXAMPLES / "walk_to_click.py"))
    game = example["Game"]()
    game.walk_to(game.scene.pick(game.scene.projection.project((2.5, 2.5, 0))))
    trail = [game.at]
    for _ in range(100):
        game.advance(0.05)
        trail.append(game.at)
    assert game.scene[game.hero].pos.tolist() == [2.3, 2.3, 0]
    assert all(example["CELLS"][round(y), round(x)] in ".:" for x, y in trail)
    assert all(np.abs(a - b).sum() <= 0.05 * example["SPEED"] + 1e-9 for a, b in pairwise(trail))


def test_the_figures_shins_stay_on_its_knees_as_it_walks():
    walk = runpy.run_path(str(EXAMPLES / "jointed_figure.py"))["Walk"]()
    before = walk.scene[walk.ids["shins"]].transforms
    walk.advance(0.4)
    thighs, shins = (walk.scene[walk.ids[name]].transforms for name in ("thighs", "shins"))
    assert np.allclose(thighs @ (0, 0, -0.62, 1), shins[..., 3])
    assert not np.allclose(before, shins)
