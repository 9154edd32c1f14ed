import copy
import pickle

import numpy as np
import pytest

import isogl as iso

ORIGIN = (0, 0, 0)
PROJECTION = iso.Projection()


@pytest.mark.parametrize(
    ("color", "rgba"),
    [
        ("SeaGreen", (46, 139, 87, 255)),
        ("#f80", (255, 136, 0, 255)),
        ("#d95f02", (217, 95, 2, 255)),
        ("#d95f0280", (217, 95, 2, 128)),
        ((1, 0, 0), (1, 0, 0, 255)),
        ((1.0, 0, 0.5), (255, 0, 128, 255)),
        (np.array([1, 1, 1, 0.99], np.float32), (255, 255, 255, 252)),
    ],
)
def test_colours(color, rgba):
    assert tuple(iso.Cube(ORIGIN, 1, color).color) == rgba


def test_a_list_may_spell_each_colour_its_own_way():
    cubes = iso.Cube(ORIGIN, 1, ["red", (0, 255, 0), (0.0, 0.0, 1.0), (1, 2, 3, 4)])
    assert cubes.color.tolist() == [
        [255, 0, 0, 255],
        [0, 255, 0, 255],
        [0, 0, 255, 255],
        [1, 2, 3, 4],
    ]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: iso.Brick([ORIGIN, (0, np.nan, 0)], 1, "red"), r"Brick.pos\[1, 1\] is NaN"),
        (lambda: iso.Brick(ORIGIN, (1, -1, 1), "red"), "Brick.size.* must not be negative"),
        (lambda: iso.Brick(np.zeros((3, 3)), np.ones((2, 3)), "red"), "pos has 3, size has 2"),
        (lambda: iso.Brick((0, 0), 1, "red"), "Brick.pos needs 3 numbers"),
        (lambda: iso.Brick([ORIGIN, (0, 0)], 1, "red"), "Brick.pos is not a regular array"),
        (lambda: iso.Cube(ORIGIN, 1, "seagren"), "unknown colour 'seagren'.*seagreen"),
        (lambda: iso.Cube(ORIGIN, 1, (256, 0, 0)), "Cube.color holds 256"),
        (lambda: iso.Cube(ORIGIN, 1, (255, 0, 0, 0.5)), "floats from 0 to 1"),
        (lambda: iso.Cube(ORIGIN, 1, None), "Cube.color"),
        (lambda: iso.Cube(ORIGIN, 1, "red", shading=0.5), "must be a Shading"),
        (lambda: iso.Shading(left=-1), "Shading.left"),
        (lambda: iso.Slope(ORIGIN, 1, "red", "up"), "Slope.rises is 'up'"),
        (lambda: iso.Side(ORIGIN, (1, 1), "red", "xy"), "Side.plane"),
        (lambda: iso.Line(ORIGIN, (1, 1, np.inf), "red"), "Line.end.* is infinite"),
        (lambda: iso.Voxels(np.full((1, 1, 1), 2), ["red", "blue"]), "index 2.*palette has 2"),
        (lambda: iso.Voxels(np.full((1, 1, 1), -1)), "index -1"),
        (lambda: iso.Voxels(np.full((1, 1, 1), 0.5)), "colormap"),
        (lambda: iso.Voxels(np.ones((2, 2))), "Voxels.grid must have shape"),
        (lambda: iso.Sprite("missing.png", ORIGIN), "missing.png"),
        (lambda: iso.Sprite(np.zeros((2, 2, 4), int), ORIGIN, frame=1), "Sprite.frame is 1"),
        (lambda: iso.Instances(iso.Cube(ORIGIN, 1, "red"), np.diag([1, 1, 0, 1])), "flattens"),
        (lambda: iso.Instances(iso.Cube(ORIGIN, 1, "red"), np.tri(4)), "transpose"),
        (lambda: iso.Brick(np.zeros((10**5, 1, 3)), np.ones((10**5, 3)), "red"), "limit"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(make, message):
    with pytest.raises(iso.IsoglError, match=message):
        make()


def test_fields_broadcast():
    cubes = iso.Cube(np.zeros((2, 5, 3)), np.arange(5), "red")
    assert len(cubes) == 10 and cubes.size.tolist() == [0, 1, 2, 3, 4] * 2
    assert cubes.color.shape == (10, 4)
    assert len(iso.Brick([], 1, [])) == 0


def test_shapes_are_immutable_values():
    pos = np.zeros((2, 3))
    bricks = iso.Brick(pos, 1, "red")
    pos += 1
    assert not bricks.pos.any()
    with pytest.raises(ValueError, match="read-only"):
        bricks.pos[0] = 1
    with pytest.raises(AttributeError):
        bricks.pos = pos
    twins = {bricks, copy.deepcopy(bricks), pickle.loads(pickle.dumps(bricks))}
    assert twins == {bricks} != {bricks.replace(size=2)}


def test_every_quarter_turn_shows_the_same_three_shades():
    cube = iso.Cube(ORIGIN, 1, (200, 100, 50, 9), iso.Shading(1, 0.5, 0.25))
    for yaw in (0, 90, 180, 270):
        faces = sorted(cube.faces(iso.Projection(yaw=yaw)), key=lambda f: np.mean(f.poly, 0)[0])
        assert [f.color for f in faces] == [(100, 50, 25, 9), (200, 100, 50, 9), (50, 25, 13, 9)]
    assert {f.color[0] for f in cube.faces(iso.Projection(yaw=45))} == {200, 75}


def test_a_low_pyramid_shows_four_faces_in_four_shades():
    faces = iso.Pyramid(ORIGIN, (2, 2, 0.4), "white").faces(PROJECTION)
    assert len({face.color for face in faces}) == 4


def test_buried_voxel_faces_are_not_made():
    assert len(iso.Voxels(np.ones((3, 3, 3), bool)).faces(PROJECTION)) == 27
    assert len(iso.Voxels(np.ones((3, 3, 3), bool), "#ff000080").faces(PROJECTION)) == 27


def test_depth_is_the_farthest_corner_or_the_midpoint():
    assert iso.Brick((1, 2, 3), (4, 5, 6), "red").depth(iso.Projection(yaw=180)) == -5 - 7 + 3
    assert iso.Line((0, 0, 0), (2, 4, 6), "red").depth(PROJECTION) == 6
    assert iso.Cube([ORIGIN, (1, 1, 1)], 1, "red").depth(PROJECTION).tolist() == [0, 3]


def test_colours_in_numpy_numbers_and_columns_of_objects():
    colors = [(1, 1, 1), (np.float32(1), 0, 0)], [np.array([1, 1, 1]), np.array([1.0, 0, 0])]
    for color in (*colors, np.array(["#010101", "red"], object)):
        cubes = iso.Cube(np.zeros(3, object), 1, color)
        assert cubes.color.tolist() == [[1, 1, 1, 255], [255, 0, 0, 255]]


@pytest.mark.parametrize("yaw", [0, 120])
def test_instances_have_the_faces_and_the_depth_of_what_they_place(yaw):
    view = iso.Projection(yaw=yaw)
    turned = [iso.Basis(origin=(x, 0, 0)).turned(90) for x in (0, 2)]
    placed = iso.Instances(iso.Slope((0, 0, 0), (2, 1, 1), "tan"), turned)
    slopes = iso.Slope([(-1, 0, 0), (1, 0, 0)], (1, 2, 1), "tan", "+y")

    def faces(shape):
        return sorted((sorted(np.round(f.poly, 6).tolist()), f.color) for f in shape.faces(view))

    assert faces(placed) == faces(slopes)
    assert np.allclose(placed.depth(view), slopes.depth(view))


def test_a_sprites_face_is_the_rectangle_that_it_paints():
    sprites = iso.Sprite(np.ones((8, 4, 3)), [(1, 1, 0), (0, 0, 0)], tint=["red", "blue"])
    far, near = sprites.faces(iso.Projection())
    assert np.allclose(far.poly, [(-2, 24), (2, 24), (2, 32), (-2, 32)])
    assert (far.color, near.color) == ((0, 0, 255, 255), (255, 0, 0, 255))
