import pickle

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import isogl as iso


def bricks_of(heightmap):
    """The same columns as separate bricks, and the index of each."""
    index = np.argwhere(~np.isnan(heightmap.heights))
    tall = (heightmap.heights[tuple(index.T)] - heightmap.base) * heightmap.scale
    pos = np.column_stack([index[:, ::-1], 0 * tall]) * heightmap.cell + heightmap.pos
    size = np.column_stack([np.ones(index.shape), tall.astype(np.float32)]) * heightmap.cell
    return iso.Brick(pos, size, heightmap.colors[tuple(index.T)]), index


def rough(seed, shape=(9, 70)):
    rng = np.random.default_rng(seed)
    heights = np.where(rng.random(shape) < 0.1, np.nan, rng.normal(0, 2, shape))
    colors = rng.integers(0, 256, (*shape, 3))
    return iso.Heightmap(heights, colors, scale=0.7, pos=(3, -2, 1), cell=(0.5, 2, 1.5))


VIEWS = [(0, None), (90, None), (203, None), (311, 7.3), (0, 5.1)]


def view_of(scene, yaw, cut, size=(500, 400)):
    return iso.Projection(yaw=yaw, cut=cut).fit(scene.bounds, size)


@pytest.mark.parametrize(("yaw", "cut"), VIEWS)
def test_picks_agree_with_a_brick_for_each_column(yaw, cut):
    heightmap = rough(yaw)
    bricks, index = bricks_of(heightmap)
    scene, reference = iso.Scene([heightmap]), iso.Scene([bricks])
    assert np.allclose(scene.bounds, reference.bounds)
    view = view_of(scene, yaw, cut)
    points = np.random.default_rng(0).random((1500, 2)) * (500, 400)
    pairs = list(zip(scene.pick(points, view), reference.pick(points, view), strict=True))
    assert all((hit is None) == (expected is None) for hit, expected in pairs)
    pairs = [pair for pair in pairs if pair[0]]
    assert len(pairs) > 200
    for hit, expected in pairs:
        assert hit.index == tuple(index[expected.index])
        assert hit.value == heightmap.heights[hit.index]
        assert hit.normal == expected.normal
        assert hit.point == pytest.approx(expected.point)


@pytest.mark.parametrize(("yaw", "cut"), VIEWS)
@pytest.mark.parametrize("size", [(500, 400), (2000, 1200)])
def test_pictures_agree_with_a_brick_for_each_column(yaw, cut, size):
    heightmap = rough(yaw)
    scene = iso.Scene([heightmap])
    view = view_of(scene, yaw, cut, size)
    picture = iso.render(scene, size, view)
    expected = iso.render(bricks_of(heightmap)[0], size, view)
    assert (picture[..., 3] > 0).mean() > 0.1
    # Either face may take a pixel whose centre lies on an edge, but no other pixel may differ.
    y, x = np.nonzero((picture != expected).any(-1))
    around = (
        np.column_stack([x, y])[:, None] + 0.5 + np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) / 32
    )
    for hits in scene.pick(around, view):
        assert len({hit and (hit.index, hit.normal) for hit in hits}) > 1


def test_faces_come_far_to_near():
    heights = np.array([[9, 8, 1], [8, 9, 5], [1, 5, 1]])
    colors = np.dstack([np.indices((3, 3)).transpose(1, 2, 0), 0 * heights])
    faces = iso.Heightmap(heights, colors, shading=iso.Shading(1, 1, 1)).faces(iso.Projection())
    cells = [face.color[:2] for face in faces]
    for i, (row, column) in enumerate(cells):
        assert not {(row - 1, column), (row, column - 1)} & set(cells[i:])


def test_an_edit_is_redrawn_and_survives_saving(tmp_path):
    scene, size = iso.load(rough(0)), (500, 400)
    view = view_of(scene, 0, None)
    with iso.Renderer(size) as renderer:
        before = renderer.render(scene, view)
        for index, height in [((4, 63), -20), ((4, 64), np.nan), ((2, 30), 40)]:
            scene.update(0, index, heights=height, colors="red")
            after = renderer.render(scene, view)
            assert np.array_equal(after, iso.render(scene[0].replace(), size, view))
    assert not np.array_equal(before, after)
    scene.save(tmp_path / "any name")
    assert iso.load(tmp_path / "any name")[0] == scene[0]


def test_a_pick_on_a_tall_column_is_not_the_ground_behind_it():
    heights = np.zeros((20, 20), int)
    heights[15, 14] = 12
    hit = iso.load(heights, scale=1).pick(iso.Projection().project((14.5, 15.5, 12)))
    assert (hit.index, hit.value, hit.normal) == ((15, 14), 12, (0, 0, 1))
    assert hit.point == pytest.approx((14.5, 15.5, 12))


@pytest.mark.parametrize(
    ("void", "dtype", "options"),
    [
        (np.nan, "f2", {}),
        (-32768, "i2", {}),
        (-9999, "f4", {}),
        (np.finfo("f4").min, "f4", {}),
        (-3.40282e38, "f8", {}),
        (np.finfo("f8").min, "f8", {}),
        (np.inf, "f8", {}),
        (255, "u1", {"nodata": 255}),
        (0.1, "f4", {"nodata": 0.1}),
    ],
)
def test_voids_are_holes_and_do_not_set_the_scale(void, dtype, options):
    scene = iso.load(np.array([[10, 20, void]], dtype), **options)
    assert scene.bounds[1, 0] == 2
    assert np.array_equal(scene.bounds, iso.load([[10, 20, np.nan]]).bounds)
    assert scene[0].legend[1:] == (10, 20)
    assert scene.pick(iso.Projection().project((2.9, 0.1, 0))) is None


def test_masked_heights_are_holes():
    assert iso.load(np.ma.masked_equal([[3, 1, 2]], 3)).bounds[0, 0] == 1


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1), (0, 65535), (-4000, -10), (-1, 1), (1e9, 1e9 + 1), (1e-9, 2e-9)]
)
def test_any_range_of_heights_gets_the_same_relief(low, high):
    heightmap = iso.Heightmap(np.linspace(low, high, 3600).reshape(60, 60))
    tops = heightmap.exposed(heightmap.extent, 0b100, np.inf).box[:, 5]
    assert tops.max() - tops.min() == pytest.approx(10)
    assert 0 <= tops.min() <= 5
    assert len(np.unique(tops)) == 3600


@pytest.mark.parametrize("height", [0, 7, -7, 1e30])
def test_a_level_map_is_a_slab(height):
    scene = iso.load(np.full((6, 6), height))
    assert scene.bounds[1, 2] <= 1
    assert scene.pick(iso.Projection().project((3.5, 2.5, scene.bounds[1, 2]))).index == (2, 3)


def test_spacing_and_scale_give_true_proportions():
    scene = iso.load([[100, 250, 100], [120, 130, 140]], spacing=(30, 20), scale=1, base=0)
    assert scene.bounds[1].tolist() == [60, 60, 250]


def test_a_picture_is_stretched_over_the_map_unmirrored():
    picture = np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8)
    heightmap = iso.load(np.ones((3, 4)), colors=picture)[0]
    cells = heightmap.exposed(heightmap.extent, 0b100, np.inf)
    assert np.array_equal(cells.color == 0xFF0000FF, cells.box[:, 0] < 2)
    assert heightmap.legend is None


def test_updates_are_local_and_leave_a_shape_that_rebuilds():
    scene = iso.load(np.arange(7000, dtype="u2").reshape(70, 100), scale=0.001)
    surface = scene.entries[0].surface
    scene.update(0, (5, 6), heights=6500.5)
    assert scene.entries[0].surface is surface
    scene.update(0, (7, 8), heights=500_000)
    scene.update(0, (0, slice(None)), heights=np.ma.masked)
    assert scene.bounds.tolist() == [[0, 1, 0], [100, 70, 500]]
    assert scene.pick(iso.Projection().project((8.5, 7.5, 500))).value == 500_000
    with pytest.raises(iso.IsoglError, match="taller than the limit"):
        scene.update(0, (7, 8), heights=1e30)
    rebuilt = pickle.loads(pickle.dumps(scene[0]))
    assert rebuilt == scene[0]
    assert rebuilt.heights[7, 8] == 500_000
    assert rebuilt.faces(iso.Projection()) == scene[0].faces(iso.Projection())


@pytest.mark.parametrize("heights", [np.ones((0, 4)), np.full((3, 3), np.nan)])
def test_a_map_without_heights_is_an_empty_scene(heights):
    scene = iso.load(heights)
    assert not scene.bounds.any()
    assert scene.pick((0, 1)) is None
    assert scene[0].faces(iso.Projection()) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scale": 0}, "scale must be a finite number above 0"),
        ({"base": "low"}, "base must be a finite number"),
        ({"colors": "absent.png"}, "absent.png: cannot read"),
        ({"colors": np.ones((1, 1, 3)), "colormap": "gray"}, "not both"),
        ({"threshold": 1}, "a heightmap has no option 'threshold'"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(iso.IsoglError, match=cause):
        iso.load(np.ones((2, 2)), **options)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_lies_as_its_orientation_says(tmp_path, orientation):
    heights = np.arange(12, dtype=np.uint8).reshape(3, 4)
    tifffile.imwrite(tmp_path / "a.tif", heights, extratags=[(274, "H", 1, orientation)])
    picture = Image.fromarray(heights)
    picture.getexif()[274] = orientation
    assert np.array_equal(iso.load(tmp_path / "a.tif")[0].heights, ImageOps.exif_transpose(picture))


def test_a_heightmap_that_is_cut_away_cannot_be_picked():
    scene = iso.load(np.arange(36.0).reshape(6, 6) + 1)
    projection = iso.Projection((200, 50), cut=scene.bounds[0, 2])
    assert scene.pick((200.5, 150.5), projection) is None
    assert scene.pick((200.5, 150.5), projection.replace(cut=None))
