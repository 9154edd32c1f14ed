import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import isogl as iso
from isogl import Basis

SKEWED = Basis((2, 0, 1), (1, 3, 0), (0, 0, -1), (5, -4, 2))
TURNED = Basis(origin=(1, 2, 3)).turned(45)


def close(actual, expected):
    assert_allclose(actual, expected, atol=1e-9)


def test_the_matrix_has_the_axes_and_the_origin_for_columns():
    c = 0.5**0.5
    close(TURNED.matrix.T, [(c, c, 0, 0), (-c, c, 0, 0), (0, 0, 1, 0), (1, 2, 3, 1)])


def test_points_feel_the_origin_and_directions_do_not():
    assert SKEWED.points_to((1, 1, 0)).tolist() == [8, -1, 3]
    assert SKEWED.directions_to((1, 1, 0)).tolist() == [3, 3, 1]
    close(SKEWED.points_from((8, -1, 3)), (1, 1, 0))
    close(SKEWED.directions_from((3, 3, 1)), (1, 1, 0))


def test_a_change_of_basis_keeps_the_place_in_the_world():
    points = np.random.default_rng(0).normal(size=(4, 5, 3))
    there = SKEWED.points_to(points, TURNED)
    close(TURNED.points_to(there), SKEWED.points_to(points))
    close(SKEWED.points_from(there, TURNED), points)
    close(SKEWED.matrix_to(TURNED) @ SKEWED.matrix_from(TURNED), np.identity(4))
    close((SKEWED @ SKEWED.inverse()).matrix, np.identity(4))


def test_a_child_follows_its_parent():
    shoulder = Basis(origin=(0, 0, 5)).turned(90)
    hand = shoulder @ Basis(origin=(2, 0, 0))
    assert hand.origin == (0, 2, 5)
    assert hand == shoulder.moved((2, 0, 0))


@pytest.mark.parametrize(
    ("axis", "before", "after"),
    [("x", (0, 1, 0), (0, 0, 1)), ("y", (0, 0, 1), (1, 0, 0)), ((0, 0, 7), (1, 0, 0), (0, 1, 0))],
)
def test_quarter_turns_are_exact(axis, before, after):
    assert tuple(Basis().turned(90, axis).points_to(before)) == after


def test_scaling_stretches_and_mirrors_about_the_origin():
    assert Basis(origin=(1, 1, 1)).scaled((-1, 2, 3)).points_to((1, 1, 1)).tolist() == [0, 3, 4]
    assert Basis().scaled(2).x == (2, 0, 0)


@pytest.mark.parametrize("yaw", [0, 30, 180])
def test_the_eye_frame_lines_up_with_the_screen(yaw):
    projection = iso.Projection(z_scale=20, yaw=yaw)
    eye = Basis.eye(projection)
    right, down, toward = projection.project([eye.x, eye.y, eye.z])
    close([right[1], down[0], *toward], 0)
    assert min(right[0], down[1], eye.z[2]) > 0
    close(eye.matrix.T @ eye.matrix, np.identity(4))


def test_a_tangent_frame_sticks_a_model_on_a_ramp():
    scene = iso.Scene([iso.Slope((0, 0, 0), (4, 4, 2), "gray", rises="-x")])
    point = iso.Projection().project((2, 2, 1))
    frame = Basis.tangent(scene.pick(point))
    close(frame.origin, (2, 2, 1))
    close(
        np.array([frame.x, frame.y, frame.z]),
        np.array([(0, -(5**0.5), 0), (2, 0, -1), (1, 0, 2)]) / 5**0.5,
    )
    mat = scene.add(iso.Instances(iso.Brick((-0.5, -0.5, 0), (1, 1, 0.05), "red"), frame))
    assert scene.pick(point).id == mat
    close(scene.pick(point).normal, frame.z)


def test_a_tangent_frame_on_a_floor_has_the_worlds_axes():
    hit = iso.Scene([iso.Cube((0, 0, 0), 1, "red")]).pick((0, -16))
    close(Basis.tangent(hit).matrix[:3, :3], np.identity(3))


def test_local_frames_of_solids_and_instances():
    cubes = iso.Cube([(0, 0, 0), (3, 4, 5)], 1, "red")
    assert Basis.local(cubes, 1) == Basis(origin=(3, 4, 5))
    assert Basis.local(iso.Instances(cubes, [Basis.world(), SKEWED]), 1) == SKEWED


def test_it_is_an_immutable_value():
    assert {SKEWED: 1}[pickle.loads(pickle.dumps(SKEWED))] == 1
    with pytest.raises(ValueError, match="read-only"):
        SKEWED.matrix[0, 0] = 9


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Basis((1, 0, 0), (0, 1, 0), (1, 1, 0)), "one plane"),
        (lambda: Basis().scaled(0), "one plane"),
        (lambda: Basis(x=(1, 0)), "Basis.x needs 3"),
        (lambda: Basis(origin=(0, np.nan, 0)), "NaN"),
        (lambda: Basis().turned(10, "w"), "axis"),
        (lambda: Basis().turned(10, (0, 0, 0)), "no length"),
        (lambda: Basis.from_matrix(SKEWED.matrix.T), "last row"),
        (lambda: Basis.tangent(None), "needs a Hit"),
        (lambda: Basis.local(iso.Cube((0, 0, 0), 1, "red"), 2), "no element 2"),
        (lambda: Basis().matrix_to("world"), "must be a Basis"),
        (lambda: Basis() @ (1, 2, 3), "points_to"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(iso.IsoglError, match=cause):
        make()
