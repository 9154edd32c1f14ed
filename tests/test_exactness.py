"""Pictures, picks and passes against a separate float64 ray caster."""

import numpy as np
import pytest
import random_scenes
from oracle import Oracle
from random_scenes import SIZE

import isogl as iso

pytestmark = pytest.mark.usefixtures("nothing_is_slight")

SEEDS = range(12)
# Small tiles are drawn as specks, and large ones as faces.
TILES = (9, 26, 70)
FAR = (1e7, -1e7, 1e7)
VARIETIES = {
    "crossing": {},
    "shared planes": {"unit": 1},
    "planes shared in decimals": {"unit": 0.7},
    "glass": {"glass": 0.5},
    "glass in shared planes": {"glass": 0.5, "unit": 1},
    "far away": {"offset": FAR, "glass": 0.2},
    "shared planes far away": {"offset": FAR, "unit": 0.5},
}


def case(variety, seed):
    rng, options = np.random.default_rng(seed), VARIETIES[variety]
    scene = random_scenes.scene(rng, **options)
    yaw = (0, None, 90 * (seed % 3 + 1), None if seed < 8 else 45)[seed % 4]
    return scene, random_scenes.view(rng, TILES[seed % 3], options.get("offset", (0, 0, 0)), yaw)


def assert_exact(scene, size, projection):
    oracle = Oracle(scene, size, projection)
    assert (oracle.front >= 0)[oracle.safe].any()
    assert oracle.wrong_pixels(iso.render(scene, size, projection)) == []
    return oracle


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("variety", VARIETIES)
def test_picture_picks_and_passes_match_the_ray_caster(variety, seed):
    scene, projection = case(variety, seed)
    oracle = assert_exact(scene, SIZE, projection)
    passes = iso.render_passes(scene, SIZE, projection)
    pixels = np.random.default_rng(seed).permutation(np.argwhere(oracle.safe))[:1500]
    hits = scene.pick(pixels[:, ::-1] + 0.5, projection)
    assert hits[:20] == [scene.pick(point, projection) for point in pixels[:20, ::-1] + 0.5]
    for (y, x), hit in zip(pixels.tolist(), hits, strict=True):
        if oracle.front[y, x] < 0:
            assert hit is None and passes.id[y, x] == -1
            continue
        face = oracle.polygons[oracle.front[y, x]]
        assert (hit.id, hit.index) == (face.id, face.index)
        assert abs(hit.point[2] - oracle.height[y, x]) < 1e-5
        assert np.abs(hit.normal - face.normal).max() < 1e-6
        if not oracle.layers[y, x] or "shared" not in variety:
            shape = scene[hit.id]
            is_grid = isinstance(shape, iso.Voxels)
            index = np.ravel_multi_index(hit.index, shape.grid.shape) if is_grid else hit.index
            assert (passes.id[y, x], passes.index[y, x]) == (hit.id, index)
            assert np.abs(passes.normal[y, x] - face.normal).max() < 3e-3
            assert abs(passes.depth[y, x] - hit.point[2]) < 0.02


def test_the_comparison_can_fail():
    scene, projection = case("shared planes", 2)
    backwards = iso.Scene(scene.shapes()[::-1])
    assert Oracle(scene, SIZE, projection).wrong_pixels(iso.render(backwards, SIZE, projection))


@pytest.mark.parametrize("tile_w", [3, 12, 64])
@pytest.mark.parametrize("kind", ["brick", "slope"])
def test_thousands_in_few_planes_show_the_latest(kind, tile_w):
    rng = np.random.default_rng(1)
    pos = np.column_stack([rng.integers(-20, 20, (1500, 2)), np.zeros(1500)])
    if kind == "slope":
        pos[:, 2] = pos[:, 0] / 3  # all the ramps lie in one plane
    make = iso.Brick if kind == "brick" else iso.Slope
    scene = iso.Scene([make(pos, (3, 2, 1), random_scenes.colors(rng, 1500))])
    assert_exact(scene, SIZE, iso.Projection((120.3, 90.1), tile_w, tile_w / 2, tile_w / 2))


@pytest.mark.parametrize("yaw", [0, 33])
def test_a_thin_layer_added_earlier_still_shows(yaw):
    wall = iso.Brick((0, 0, 0), (4, 4, 3), "gray")
    skins = iso.Brick(
        [(1, 1, 3), (4, 1, 1), (1, 4, 1)],
        1e-3 * np.identity(3)[[2, 0, 1]] + 1 - np.identity(3)[[2, 0, 1]],
        "red",
    )
    assert_exact(iso.Scene([skins, wall]), SIZE, iso.Projection((120, 80), 40, 20, 20, yaw))


@pytest.mark.parametrize("tile_w", [6, 64, 5000])
@pytest.mark.parametrize("make", [iso.Brick, iso.Pyramid, iso.Slope])
def test_huge_solids_among_small_ones(make, tile_w):
    rng = np.random.default_rng(2)
    scene = random_scenes.scene(rng, 5)
    level = {iso.Brick: 2e7, iso.Pyramid: 2e7 - 0.37, iso.Slope: 1e7}[make]
    scene.add(make((3 - 1e7, 3 - 1e7, 1.3 - level), 2e7, "tan"))
    assert_exact(scene, SIZE, random_scenes.view(rng, tile_w, yaw=10))


@pytest.mark.parametrize("glass", [0, 0.5])
def test_things_far_apart_along_one_ray(glass):
    rng = np.random.default_rng(3)
    scene = iso.Scene()
    for far in (0, 1e6, -3e6, 5e3):
        for shape in random_scenes.scene(rng, 3, glass=glass, offset=(far,) * 3).shapes():
            scene.add(shape)
    assert_exact(scene, SIZE, iso.Projection((120.4, 60.2), 30, 15, 15))


@pytest.mark.parametrize("alpha", [255, 120])
def test_three_bars_in_a_cycle(alpha):
    colors = [(255, 0, 0, alpha), (0, 255, 0, alpha), (0, 0, 255, alpha)]
    bars = iso.Brick([(0, 0, 1), (1, 0, 0), (0, 1, 0)], [(4, 1, 1), (1, 4, 1), (1, 1, 4)], colors)
    oracle = assert_exact(iso.Scene([bars]), SIZE, iso.Projection((120, 80), 40, 20, 20))
    assert alpha == 255 or oracle.layers.max() > 1


@pytest.mark.parametrize("seed", range(6))
def test_a_cutaway_shows_what_shorter_bricks_would(seed):
    rng = np.random.default_rng(seed)
    bricks, cut = random_scenes.shape(rng, "brick", count=12), 2.5
    grid, palette = rng.integers(0, 3, (4, 4, 6)), random_scenes.colors(rng, 3)
    scene = iso.Scene([bricks, iso.Voxels(grid, palette, (5, 0, 0.5))])
    scene.add(
        iso.Instances(
            iso.Voxels(grid, palette), [np.eye(4) + np.outer((0, 5, 0.5, 0), (0, 0, 0, 1))]
        )
    )
    low = bricks.pos[:, 2] < cut
    size = np.minimum(bricks.size, np.column_stack([np.full((12, 2), 9), cut - bricks.pos[:, 2]]))
    short = iso.Scene([iso.Brick(bricks.pos[low], size[low], bricks.color[low], bricks.shading)])
    for pos in ((5, 0, 0.5), (0, 5, 0.5)):
        short.add(iso.Voxels(grid[..., :2], palette, pos))
    projection = random_scenes.view(rng, TILES[seed % 3])
    oracle, cutaway = Oracle(short, SIZE, projection), projection.replace(cut=cut)
    assert oracle.wrong_pixels(iso.render(scene, SIZE, cutaway)) == []
    pixels = np.argwhere(oracle.safe & (oracle.front >= 0))[::23]
    hits = scene.pick(pixels[:, ::-1] + 0.5, cutaway)
    faces = [oracle.polygons[number] for number in oracle.front[tuple(pixels.T)]]
    assert [hit.id for hit in hits] == [face.id for face in faces]
    assert np.allclose([hit.normal for hit in hits], [face.normal for face in faces])
    assert np.allclose([hit.point[2] for hit in hits], oracle.height[tuple(pixels.T)])


@pytest.mark.parametrize("placed", [False, True])
def test_a_cut_pyramid_is_capped(placed):
    pyramid = iso.Pyramid((0, 0, 0), (4, 4, 4), (200, 100, 40))
    scene = iso.Scene([iso.Instances(pyramid, np.identity(4)) if placed else pyramid])
    projection = iso.Projection((120, 60), 48, 24, 24, cut=2)
    image = iso.render(scene, SIZE, projection)
    assert (image == (200, 100, 40, 255)).all(2).sum() == 96 * 48 // 2
    assert not image[:36].any()
    assert scene.pick(projection.project((2, 2, 2)), projection).point == pytest.approx((2, 2, 2))


def _touching(kind, rng):
    """One-colour things that together make a block of 12 x 12 x 12, or a ramp."""
    cells = rng.permutation(np.argwhere(np.ones((12, 12, 12))))
    color = (200, 120, 60)
    if kind == "cubes":
        return [iso.Cube(cells, 1, color)]
    if kind == "mixed":
        slabs = [iso.Brick((0, 0, z), (12, 12, 1), color) for z in range(0, 12, 2)]
        return [*slabs, iso.Cube(cells[cells[:, 2] % 2 == 1], 1, color)]
    if kind == "grids":
        return [
            iso.Voxels(np.ones((4, 4, 4), bool), color, c * 4) for c in cells[(cells < 3).all(1)]
        ]
    matrices = np.tile(np.identity(4), (len(cells), 1, 1))
    matrices[:, :3, 3] = cells
    return [iso.Instances(iso.Cube((0, 0, 0), 1, color), matrices)]


@pytest.mark.parametrize("kind", ["cubes", "mixed", "grids", "instances"])
@pytest.mark.parametrize("tile_w", [2, 5.3, 19.2, 47, 64, 333.3])
def test_faces_that_touch_leave_no_seam(kind, tile_w):
    rng = np.random.default_rng(4)
    parts, whole = (
        iso.Scene(_touching(kind, rng)),
        iso.Scene([iso.Cube((0, 0, 0), 12, (200, 120, 60))]),
    )
    for yaw, origin in ((0, (0, 0)), (0, (0.5, 0.5)), (0, (0.31, 0.77)), (27, (0.1, 0.2))):
        projection = iso.Projection(origin, tile_w, tile_w / 2, tile_w / 2, yaw)
        projection = projection.looking_at((12, 12, 12), (320, 240))
        oracle = Oracle(whole, (640, 480), projection)
        assert oracle.wrong_pixels(iso.render(parts, (640, 480), projection)) == []


@pytest.mark.parametrize("tile_w", [7.1, 64, 150.5])
def test_slopes_side_by_side_leave_no_seam(tile_w):
    pos = [(0, y, 0) for y in np.random.default_rng(5).permutation(12)]
    parts = iso.Scene([iso.Slope(pos, (3, 1, 1), "tan", "-x")])
    whole = iso.Scene([iso.Slope((0, 0, 0), (3, 12, 1), "tan", "-x")])
    projection = iso.Projection((400.3, 20.6), tile_w, tile_w / 2, tile_w / 2, 8)
    assert (
        Oracle(whole, (640, 480), projection).wrong_pixels(
            iso.render(parts, (640, 480), projection)
        )
        == []
    )


@pytest.mark.parametrize("alpha", [255, 140])
@pytest.mark.parametrize("make", [iso.Brick, iso.Pyramid])
@pytest.mark.parametrize("corner", [(2, 0, 1), (2, 1, 0), (2, 2, 2), (2, 0, 2)])
def test_a_wall_in_the_plane_of_a_later_solid_hides_the_rest_of_it(
    monkeypatch, corner, make, alpha
):
    monkeypatch.setattr("isogl.gl.painter._WORTH_SORTING", 0)
    wall = iso.Side(corner, (2, 2), (250, 0, 0, alpha), "yz")
    scene = iso.Scene([wall, make((0, 0, 0), 2, (0, 90, 250, alpha))])
    projection = iso.Projection((120.3, 100.1), 44, 22, 22)
    assert Oracle(scene, SIZE, projection).wrong_pixels(iso.render(scene, SIZE, projection)) == []


@pytest.mark.parametrize("tile_w", TILES)
def test_a_slanted_solid_of_no_width_is_a_wall(tile_w):
    brick, projection = iso.Brick((0, 0, 0), 2, "gray"), iso.Projection().with_tile(tile_w)
    projection = projection.panned(120.3, 90.1)
    scene = iso.Scene([brick, iso.Pyramid((2, 0, 0), (0, 2, 2), "red")])
    assert Oracle(scene, SIZE, projection).wrong_pixels(iso.render(scene, SIZE, projection)) == []
    slope, wall = (make((2, 0, 0), (0, 2, 2), "red") for make in (iso.Slope, iso.Brick))
    assert np.array_equal(*(iso.render([brick, s], SIZE, projection) for s in (slope, wall)))


@pytest.mark.parametrize("seed", range(36))
def test_of_caps_in_one_cut_the_later_shows(seed):
    rng = np.random.default_rng(seed)
    shapes = [
        lambda color: iso.Brick((-3, -3, -1), (6, 6, 40), color),
        lambda color: iso.Pyramid((-9, -9, -1), (18, 18, 40), color),
        lambda color: iso.Voxels(np.ones((6, 6, 70), bool), color, (-3, -3, -60)),
    ]
    scene = iso.Scene([shapes[seed % 3]("red"), shapes[seed // 3 % 3]("blue")])
    cut = rng.uniform(0.1, 3)
    projection = iso.Projection(cut=cut).with_tile(rng.choice(TILES))
    image = iso.render(scene, (8, 4), projection.looking_at((0, 0, cut), (4, 2)))
    assert (image == (0, 0, 255, 255)).all()


@pytest.mark.parametrize("is_later", [False, True])
@pytest.mark.parametrize("cell", [0.1, 0.3, 0.007])
@pytest.mark.parametrize("tile_w", [9, 11, 13])
def test_small_voxels_of_any_size_share_planes(tile_w, cell, is_later):
    pos = np.array([1, 2, 3]) * cell
    shapes = [
        iso.Voxels(np.ones((3, 3, 3), bool), "red", pos, cell=cell),
        iso.Cube(pos, 3 * cell, "blue"),
    ]
    scene = iso.Scene(shapes[:: -1 if is_later else 1])
    projection = iso.Projection().with_tile(tile_w / cell).panned(120.3, 90.1)
    assert Oracle(scene, SIZE, projection).wrong_pixels(iso.render(scene, SIZE, projection)) == []
