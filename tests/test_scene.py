import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import isogl as iso

PROJECTION = iso.Projection()


def top_of(scene, x, y, z):
    return scene.pick(PROJECTION.project((x, y, z)), PROJECTION)


@pytest.fixture
def row():
    """A scene with one shape, of id 0: ten bricks in a row."""
    return iso.Scene([iso.Brick([(2 * i, 0, 0) for i in range(10)], (1, 1, 1), "red")])


def test_ids_stay_valid_until_removed():
    scene = iso.Scene()
    first, second = (scene.add(iso.Cube((x, 0, 0), 1, "red")) for x in (0, 5))
    scene.remove(first)
    assert list(scene) == [second] and scene[second].pos.tolist() == [5, 0, 0]
    assert scene.add(iso.Cube((9, 0, 0), 1, "red")) not in (first, second)
    assert scene.bounds.tolist() == [[5, 0, 0], [10, 1, 1]]
    for call in (scene.remove, scene.update, scene.__getitem__):
        with pytest.raises(iso.IsoglError, match="no shape with the id"):
            call(first)


@pytest.mark.parametrize(
    "index",
    [
        *(7, -1, slice(2, 8, 3), [1, 4], np.arange(10) > 6, ..., None, []),
        *((3, 2), (slice(None), 2), (..., 0), (3, ...), np.eye(10, 3, dtype=bool)),
    ],
)
def test_an_update_means_what_numpy_means(row, index):
    pos, size = np.array(row[0].pos), np.ones((10, 3))
    pos[index] = size[index] = 1.75
    row.update(0, index, pos=1.75, size=1.75)
    fresh = iso.Scene([iso.Brick(pos, size, "red")])
    assert row[0] == fresh[0]
    assert np.array_equal(iso.render(row, (300, 200)), iso.render(fresh, (300, 200)))


def test_an_update_changes_no_shape_that_was_read(row):
    original = row[0]
    row.update(0, 1, size=2)
    second, part = row[0], row[0].size[2]
    row.update(0, 2, size=3)
    assert (original.size.max(), second.size.max(), part.max(), row[0].size.max()) == (1, 2, 1, 3)
    del second
    row.update(0, 2, size=4)
    assert part.max() == 1


@pytest.mark.parametrize(
    ("index", "fields"),
    [
        (3, {"pos": (1, 1, 1), "size": -1}),
        (3, {"pos": (1, 1, 1), "colour": "red"}),
        (10, {"size": 2}),
        (slice(2), {"size": 2, "pos": np.ones((3, 3))}),
        ("a", {"size": 2}),
        ([[0], [1, 2]], {"size": 2}),
        ((3, 2), {"pos": [[1], [2, 3]]}),
        ((3, 0), {"color": "blue"}),
    ],
)
def test_a_refused_update_changes_nothing(row, index, fields):
    row.update(0, 0, pos=(0, 0, 0), size=1)
    before = pickle.loads(pickle.dumps(row[0]))
    with pytest.raises(iso.IsoglError):
        row.update(0, index, **fields)
    assert row[0] == before


def test_a_float32_array_takes_any_position():
    scene = iso.Scene([iso.Cube(np.zeros((2, 3), np.float32), 1, "red")])
    scene.update(0, 1, pos=(1e7 + 0.25, 0, 0))
    assert scene.bounds[1, 0] == 1e7 + 1.25


def test_the_cost_of_an_update_follows_the_change():
    scene = iso.Scene(
        [iso.Cube(np.zeros((200_000, 3)), 1, "red"), iso.Voxels(np.ones((128,) * 3, "u1"))]
    )
    for measured in (False, True):
        tracemalloc.start()
        scene.update(0, 7, pos=scene[0].pos[7] + 1)
        scene.update(1, (3, 4, 5), grid=int(measured))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 100_000


def test_voxel_updates():
    grid = np.ones((3, 3, 3), np.uint8)
    scene = iso.Scene([iso.Voxels(grid, ["black", "red", "blue"])])
    hit = top_of(scene, 2.5, 2.4, 3)
    assert (hit.index, hit.value, hit.cell, hit.normal) == ((2, 2, 2), 1, (2, 2, 2), (0, 0, 1))
    scene.update(0, hit.index, grid=2)
    assert top_of(scene, 2.5, 2.4, 3).value == 2 and grid.max() == 1
    for index in (3, 300):
        with pytest.raises(iso.IsoglError, match=f"index {index}"):
            scene.update(0, hit.index, grid=index)
    assert scene[0].grid.max() == 2
    scene.update(0, 2, palette="lime")
    assert (iso.render(scene, (90, 90)) == (0, 255, 0, 255)).all(2).any()
    scene.update(0, (..., slice(1, None)), grid=0)
    assert scene.bounds.tolist() == [[0, 0, 0], [3, 3, 1]]
    scene.update(0, grid=np.ones((5, 1, 1), bool), pos=(1, 0, 0))
    assert scene.bounds.tolist() == [[1, 0, 0], [6, 1, 1]]
    assert top_of(scene, 5.5, 0.5, 1).index == (4, 0, 0)


def test_colour_voxel_updates():
    scene = iso.Scene([iso.Voxels(np.full((2, 1, 1, 3), 9))])
    scene.update(0, (0, 0, 0), grid=0)
    scene.update(0, (1, 0, 0), grid="#ff000080")
    assert top_of(scene, 0.2, 0.8, 1) is None
    assert top_of(scene, 1.5, 0.5, 1).value == (255, 0, 0, 128)
    assert iso.render(scene, (50, 50))[..., 3].max() == 128


def test_a_single_shape_takes_its_hit_index_and_keeps_its_place():
    scene = iso.Scene([iso.Cube((0, 0, 0), 1, "red"), iso.Cube((0, 0, 0), 1, "blue")])
    scene.update(0, 0, color="lime", pos=(0, 0, 0))
    assert top_of(scene, 0.5, 0.5, 1).id == 1 and scene[0].color.tolist() == [0, 255, 0, 255]


def test_a_pick_on_a_column_is_not_the_ground_behind_it():
    scene = iso.Scene(
        [iso.Brick((-20, -20, -1), (40, 40, 1), "gray"), iso.Brick((3, 3, 0), (1, 1, 12), "red")]
    )
    assert top_of(scene, 3.5, 3.5, 12) == iso.Hit(1, 0, (3.5, 3.5, 12), (0, 0, 1), (3, 3, 11))
    scene.remove(1)
    assert scene.pick((0, -8), PROJECTION).cell == (-1, -1, -1)


def test_picks_follow_edits_in_a_large_scene():
    pos = np.indices((100, 100, 1)).reshape(3, -1).T * 2
    scene = iso.Scene([iso.Cube(pos, 1, "red")])
    for step in range(4):
        assert top_of(scene, 20.5, 20.5, 1).index == 1010
        scene.update(0, step, pos=(-50, step * 2, 0))
        assert top_of(scene, -49.5, step * 2 + 0.5, 1).index == step
        assert top_of(scene, 0.5, step * 2 + 0.5, 1) is None
    scene.update(0, pos=pos + (0, 0, 1000))
    points = PROJECTION.project(pos + (0.5, 0.5, 1001)).reshape(100, 100, 2)
    assert [hit.index for line in scene.pick(points, PROJECTION) for hit in line] == list(
        range(10000)
    )


def test_scenes_and_picks_need_no_gl_and_no_window():
    code = (
        "import sys, isogl as iso\n"
        "assert iso.Scene([iso.Cube((0, 0, 0), 1, (9, 9, 9))]).pick((0, 0))\n"
        "assert not {'moderngl', 'glfw', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_voxels_are_edited_in_place_only_when_nobody_else_can_see_them():
    def address(scene):
        return scene[0].grid.ctypes.data

    alone = iso.Scene([iso.Voxels(np.ones((4, 4, 4), bool))])
    before = address(alone)
    alone.update(0, (0, 0, 0), grid=0)
    assert address(alone) == before

    shape = iso.Voxels(np.ones((4, 4, 4), bool))
    first, second, corner = iso.Scene([shape]), iso.Scene([shape]), shape.grid[:2, :2]
    del shape
    first.update(0, (0, 0, 0), grid=0)
    assert corner.all()
    del corner
    second.update(0, (1, 1, 1), grid=0)
    assert [np.argwhere(s[0].grid == 0).tolist() for s in (first, second)] == [[[0] * 3], [[1] * 3]]


@pytest.mark.parametrize("index", [(3,), (3, ...), (3, slice(None)), np.int8(3)])
def test_any_index_of_a_whole_element_takes_a_whole_colour(index):
    scene = iso.Scene([iso.Cube(np.arange(300)[:, None] * (2, 0, 0), 1, "red")])
    scene.update(0, index, color="#0000ff80")
    assert scene[0].color[3].tolist() == [0, 0, 255, 128]
    image = iso.render(scene, (1, 1), PROJECTION.looking_at((6.5, 0.5, 1), (0, 0)))
    assert image[0, 0].tolist() == [0, 0, 255, 128]


def test_a_mask_of_matrix_entries_moves_instances():
    scene = iso.Scene([iso.Instances(iso.Cube((0, 0, 0), 1, "red"), [np.identity(4)] * 2)])
    mask = np.zeros((2, 4, 4), bool)
    mask[1, 2, 3] = True
    scene.update(0, mask, transforms=5)
    assert top_of(scene, 0.5, 0.5, 6).index == 1


@pytest.mark.parametrize(
    ("index", "value"),
    [
        ((3, 3, slice(None), 3), [100, 100, 100, 255]),
        ((..., 3), np.full((4, 4, 4), 100)),
        ((..., slice(3)), (1, 2, 3)),
        (..., np.full((4, 4, 1, 4), 90)),
    ],
)
def test_an_update_of_colour_voxels_means_what_numpy_means(index, value):
    grid = np.full((4, 4, 4, 4), 255, np.uint8)
    scene = iso.Scene([iso.Voxels(grid)])
    scene.update(0, index, grid=value)
    grid[index] = value
    assert np.array_equal(scene[0].grid, grid)
    assert np.array_equal(iso.render(scene, (90, 90)), iso.render(iso.Voxels(grid), (90, 90)))


def test_a_pickled_scene_gives_no_id_again(row):
    removed = row.add(row[0])
    row.remove(removed)
    assert pickle.loads(pickle.dumps(row)).add(row[0]) > removed


@pytest.mark.parametrize("wrong", [0, np.array([1, 2]), "iso"])
def test_only_a_projection_will_do(row, wrong):
    line = iso.Line((0, 0, 0), (1, 1, 1), "red")
    calls = [row[0].faces, row[0].depth, line.faces, line.depth, iso.Voxels([[[1]]]).faces]
    calls += [lambda p: iso.Scene([], p), lambda p: iso.render(row, None, p)]
    with iso.Renderer((9, 9)) as renderer:
        for call in (*calls, lambda p: renderer.draw(row, p)):
            with pytest.raises(iso.IsoglError, match="must be a Projection"):
                call(wrong)


def test_float32_columns_widen_only_for_a_value_that_needs_it():
    scene = iso.Scene([iso.Cube(np.zeros((3, 3), np.float32), 1, "red")])
    scene.update(0, 0, pos=(0.5, 2, 3))
    assert scene[0].pos.dtype == np.float32
    scene.update(0, 1, pos=(1e7 + 0.1, 0, 0))
    assert scene[0].pos.tolist() == [[0.5, 2, 3], [1e7 + 0.1, 0, 0], [0, 0, 0]]
