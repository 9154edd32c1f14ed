import numpy as np
import pytest

import isogl as iso
from isogl.demo import town


def kinds_in(shapes):
    kinds = set(map(type, shapes))
    for shape in shapes:
        if isinstance(shape, iso.Instances):
            kinds |= kinds_in(shape.model)
    return kinds


def test_the_town_uses_every_solid():
    solids = {iso.Brick, iso.Cube, iso.Pyramid, iso.Slope, iso.Side, iso.Line}
    assert kinds_in(town().shapes()) == solids | {iso.Voxels, iso.Instances}


def test_the_seed_alone_decides_the_town():
    assert town(1).shapes() == town(1).shapes()
    assert town(1).shapes() != town(2).shapes()


@pytest.mark.parametrize("size", [(1920, 1080), (1280, 800), (1152, 720)])
def test_the_fitted_town_fills_the_height_of_its_picture_and_its_window(size):
    top, *_, bottom = np.flatnonzero(iso.render(town(), size)[..., 3].any(1)) / size[1]
    assert bottom - top > 0.85
    assert abs((top + bottom) / 2 - 0.5) < 0.025


@pytest.mark.parametrize("name", ["town.isogl", "town.json"])
def test_a_saved_town_gives_the_same_pixels(tmp_path, name):
    town().save(tmp_path / name)
    assert np.array_equal(iso.render(tmp_path / name, (400, 300)), iso.render(town(), (400, 300)))
