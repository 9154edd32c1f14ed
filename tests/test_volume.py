import pickle

import numpy as np
import pytest

import isogl as iso

GREYS = ["black", "white"]


def top_hit(scene, row, column, layer=0):
    """The pick at the middle of the top of a cell."""
    x, y, z = np.array((column + 0.5, row + 0.5, layer + 1)) * scene[0].cell
    return scene.pick(iso.Projection().project((x, y, z)))


def top_colors(volume):
    """The colour of each cell of a volume of one layer, by row and column."""
    cells = volume.exposed(volume.extent, 0b100, np.inf)
    places = map(tuple, cells.box[:, [1, 0]].astype(int).tolist())
    return dict(zip(places, cells.color.copy().view(np.uint8).reshape(-1, 4).tolist(), strict=True))


def row_of(*values, dtype=None):
    return np.array(values, dtype)[None, :, None]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u1", ">i2", "u4", "i8", "u8", "f2", ">f4", "f8", "g"]
)
def test_a_pick_gives_the_users_index_and_value(dtype, order):
    values = np.zeros((2, 3, 4), dtype, order)
    values[1, 2, 3], values[0, 1, 0] = 100, 3
    scene = iso.load(values)
    assert scene.bounds.tolist() == [[1, 0, 0], [3, 2, 4]]
    hit = top_hit(scene, 1, 2, 3)
    assert (hit.index, hit.value, hit.cell) == ((1, 2, 3), values[1, 2, 3], (2, 1, 3))


@pytest.mark.parametrize("value", [2**62 + 1, 0.1 + 1e-16, 5e-324, -1.7e308, np.inf])
@pytest.mark.parametrize("masked", [False, True])
def test_values_keep_their_precision(value, masked):
    scene = iso.load(np.ma.array(row_of(value, 1), mask=row_of(False, masked)))
    assert top_hit(scene, 0, 0).value == value
    assert (top_hit(scene, 0, 1) is None) == masked


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({}, [0, 3, 4]),
        ({"threshold": 0}, [1, 3, 4]),
        ({"threshold": 2.5}, [4]),
        ({"range": (-1, 2)}, [0, 1, 3]),
        ({"range": (-np.inf, 0)}, [0, 1]),
    ],
)
def test_which_values_are_shown(options, shown):
    volume = iso.load(row_of(-1, 0, np.nan, 2, 2.5), **options)[0]
    assert [column for _, column in top_colors(volume)] == shown


def test_scalars_run_through_the_colormap_between_the_limits():
    volume = iso.Volume(row_of(1.0, 2, 3, 4, 5), GREYS, limits=(2, 4))
    assert [color[0] for color in top_colors(volume).values()] == [0, 0, 128, 255, 255]
    colors, low, high = iso.load(row_of(0, 100, 300), threshold=50, colormap="viridis")[0].legend
    assert (colors[0].tolist(), colors[-1].tolist()) == ([68, 1, 84, 255], [253, 231, 37, 255])
    assert (low, high) == (100, 300)
    assert iso.load(row_of(1.0), colormap="gray_r")[0].legend.colors[0, 0] == 255


def test_labels_take_colours_in_turn():
    volume = iso.Volume(row_of(1, 2, 3, 1001), ["red", "blue"], labels=True)
    assert [color[0] for color in top_colors(volume).values()] == [255, 0, 255, 255]
    automatic = iso.Volume(np.ma.masked_equal(row_of(1, 2, 3, -1), -1))
    assert automatic.legend is None
    assert len(set(map(tuple, top_colors(automatic).values()))) == 3
    assert type(top_hit(iso.load(automatic), 0, 1).value) is int


@pytest.mark.parametrize(("full", "dtype"), [(255, "u1"), (255, "i8"), (65535, "u2"), (1, "f4")])
def test_colours_of_any_depth(full, dtype):
    values = (np.array([[[(1, 0.2, 0)], [(0, 0, 0)]]]) * full).astype(dtype)
    assert top_colors(iso.Volume(values)) == {(0, 0): [255, 51, 0, 255]}
    assert top_hit(iso.load(values), 0, 0).value == tuple(values[0, 0, 0].tolist())


def test_an_update_of_alpha_starts_blending():
    scene = iso.load(np.full((1, 2, 1, 4), (9, 9, 9, 255), np.uint8))
    scene.update(0, (0, 0, 0, 1), values=100)
    assert not scene[0].blends
    scene.update(0, (0, 1, 0, 3), values=100)
    assert scene[0].blends


def test_a_volume_is_drawn_as_its_transposed_voxels_are(tmp_path):
    labels, colors = np.random.default_rng(0).integers(0, 3, (5, 7, 3)), ["red", "#0000ff80"]
    scene = iso.load(labels, labels=True, colormap=colors)
    expected = iso.render(iso.Voxels(labels.swapaxes(0, 1), ["black", *colors]), (200, 200))
    assert np.array_equal(iso.render(scene, (200, 200)), expected)
    scene.save(tmp_path / "a.isogl")
    assert iso.load(tmp_path / "a.isogl")[0] == scene[0]


def test_spacing_follows_the_arrays_axes():
    assert iso.load(np.ones((2, 3, 4)), spacing=(10, 2, 0.5)).bounds[1].tolist() == [6, 20, 2]


@pytest.mark.parametrize("channels", [(), (3,)])
def test_updates_are_local_and_leave_a_shape_that_rebuilds(channels):
    values = np.random.default_rng(0).random((40, 70, 2, *channels), np.float32)
    scene, original = iso.load(values), values.copy()
    before, surface = scene[0], scene.entries[0].surface
    scene.update(0, top_hit(scene, 39, 69, 1).index, values=0)
    scene.update(0, (0, 0, 1), values=7)
    assert top_hit(scene, 39, 69).index == (39, 69, 0)
    assert scene.entries[0].surface is surface
    assert np.array_equal(values, original) and np.array_equal(before.values, original)
    rebuilt = pickle.loads(pickle.dumps(scene[0]))
    assert rebuilt == scene[0]
    assert top_colors(rebuilt) == top_colors(scene[0])


def test_an_update_widens_the_type_and_a_refused_one_changes_nothing():
    scene = iso.load(row_of(1, 2, dtype="u1"))
    scene.update(0, (0, 0, 0), values=300)
    with pytest.raises(iso.IsoglError, match="whole numbers"):
        scene.update(0, (0, 1, 0), values=0.5)
    assert scene[0].values.ravel().tolist() == [300, 2]


@pytest.mark.parametrize(
    "values", [np.zeros((2, 2, 2)), np.ones((0, 3, 3)), np.ma.masked_all((2, 2, 2), int)]
)
def test_an_empty_volume_is_an_empty_scene(values):
    scene = iso.load(values)
    assert not scene.bounds.any()
    assert scene.pick((0, 1)) is None


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.ones(5), {}, r"shape \(5,\) cannot be drawn"),
        (np.ones((2, 2, 2, 2)), {}, "3 or 4 colour channels"),
        (row_of(1j), {}, "not complex128"),
        (row_of("a"), {}, "real numbers"),
        (np.broadcast_to(1, (5000,) * 3), {}, "more than the limit"),
        (np.full((1, 1, 1, 3), 200.0), {}, "give both their limits"),
        (np.ones((1, 1, 1, 3)), {"threshold": 1}, "colours takes no"),
        (row_of(1), {"colormap": "virdis"}, "did you mean 'viridis'"),
        (row_of(1), {"limits": (2, 1)}, "low end first"),
        (row_of(1), {"range": 3}, "a low and a high"),
        (row_of(1), {"threshold": np.nan}, "threshold must be a finite"),
        (row_of(1), {"threshold": 1, "range": (1, 2)}, "not both"),
        (row_of(1), {"spacing": (1, 2)}, "spacing needs 1 or 3"),
        (row_of(1), {"scale": 2}, "a volume has no option 'scale'"),
    ],
)
def test_bad_input_names_its_cause(values, options, cause):
    with pytest.raises(iso.IsoglError, match=cause):
        iso.load(values, **options)
