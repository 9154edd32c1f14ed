import doctest
import json

import numpy as np
import pytest

import isogl as iso
from isogl.space import projection as module

TURNED = iso.Projection((13.5, -7), 50, 21, 37, yaw=33)
POINTS = np.random.default_rng(0).uniform(-50, 50, (20, 3))


def test_the_example_in_the_docstring():
    assert doctest.testmod(module) == (0, 1)


def test_pixels_worked_out_by_hand():
    projection = iso.Projection((160, 110))
    assert projection.project([(1, 0, 0), (0, 1, 0), (0, 0, 1)]).tolist() == [
        [192, 126],
        [128, 126],
        [160, 78],
    ]
    assert projection.replace(yaw=90).project((1, 0, 0)).tolist() == [128, 126]
    assert iso.Projection(tile_w=2, tile_h=1).unproject((4, 3)).tolist() == [5, 1, 0]
    assert projection.depth((1, 2, 3)) == 6
    assert projection.replace(yaw=90).depth((1, 2, 3)) == 2


def test_unproject_is_the_inverse():
    assert np.allclose(TURNED.unproject(TURNED.project(POINTS), POINTS[:, 2]), POINTS)


def test_a_ray_runs_into_the_scene_through_its_point():
    point, direction = TURNED.ray((30, 40))
    assert np.allclose(TURNED.project([point, point + 9 * direction]), (30, 40))
    assert np.allclose(iso.Projection(z_scale=16).ray((0, 0))[1] * 6**0.5, (-1, -1, -2))


def test_the_matrix_agrees_with_project():
    anchor = np.array([5.0, 6, 7])
    clip = np.insert(POINTS - anchor, 3, 1, axis=1) @ TURNED.matrix((800, 600), (-50, 50), anchor)
    assert np.allclose((clip[:, :2] * (1, -1) + 1) * (400, 300), TURNED.project(POINTS))
    assert np.allclose(clip[:, 2], -POINTS[:, 2] / 50)


@pytest.mark.parametrize("side", [0.01, 3, 77, 1e6])
def test_fit_holds_the_bounds_and_fills_the_picture(side):
    bounds = np.array([(1e7, 0, -3), (1e7 + side, side, side - 3)])
    fitted = TURNED.fit(bounds, (640, 480))
    corners = fitted.project(np.array(np.meshgrid(*bounds.T)).reshape(3, -1).T)
    assert (corners >= 0).all() and (corners <= (640, 480)).all()
    assert (np.ptp(corners, axis=0) / (640, 480)).max() > 0.6
    assert (fitted.yaw, fitted.tile_h / fitted.tile_w) == pytest.approx((33, 0.42))


def test_fit_prefers_clean_steps():
    fitted = iso.Projection().fit([(0, 0, 0), (13, 11, 2)], (800, 600))
    assert fitted.tile_w % 4 == 0 and fitted.tile_h == fitted.z_scale == fitted.tile_w / 2
    assert all(value == round(value) for value in fitted.origin)


def test_from_angle():
    assert iso.Projection.from_angle((0, 0), 64, 26.565, 32).tile_h == pytest.approx(32, abs=1e-3)
    assert iso.Projection.from_angle((0, 0), 64, 30, 32).tile_h == pytest.approx(64 / 3**0.5)


def test_zooming_keeps_the_point_under_the_cursor():
    assert np.allclose(
        TURNED.zoomed(2.5, (70, 20)).unproject((70, 20), 3), TURNED.unproject((70, 20), 3)
    )


def test_it_is_an_immutable_value():
    assert {iso.Projection([1, 2]), iso.Projection((1.0, 2.0))} == {
        iso.Projection(np.array([1, 2]))
    }
    with pytest.raises(AttributeError):
        TURNED.yaw = 0


@pytest.mark.parametrize(
    "fields",
    [
        {"tile_w": 0},
        {"tile_h": -1},
        {"z_scale": 0},
        {"yaw": np.nan},
        {"origin": (1, np.inf)},
        {"origin": 3},
        {"tile_w": "64"},
    ],
)
def test_a_degenerate_one_is_refused_by_name(fields):
    with pytest.raises(iso.IsoglError, match=next(iter(fields))):
        iso.Projection(**fields)


def test_faces_match_go_gfx(shared):
    projection = iso.Projection((160, 110))
    for case in json.loads((shared / "cases/faces.json").read_text())["cases"]:
        shape = getattr(iso, case["shape"].pop("kind").title())(**case["shape"])
        expected = {(frozenset(map(tuple, f["poly"])), tuple(f["color"])) for f in case["faces"]}
        assert {(frozenset(f.poly), f.color) for f in shape.faces(projection)} == expected
        assert shape.depth(projection) == case["depth"]
