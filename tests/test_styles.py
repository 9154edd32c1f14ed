import numpy as np
import pytest

import isogl as iso

SIZE, PROJECTION = (400, 300), iso.Projection((200, 150), 32, 16, 16)
FLOOR = iso.Brick((-8, -8, -1), (16, 16, 1), "white")
TOWERS = {
    "solid": iso.Brick((0, 0, 0), (2, 2, 4), "white"),
    "voxels": iso.Voxels(np.ones((2, 2, 4), bool), "white"),
    "instance": iso.Instances(iso.Cube((0, 0, 0), 1, "white"), np.diag([2, 2, 4, 1])),
}


def green_at(image, point, projection=PROJECTION):
    x, y = projection.project(point).astype(int)
    return image[y, x, 1]


@pytest.mark.parametrize("style", ["outline", "soft"])
def test_solids_voxels_and_instances_look_alike(style):
    solid, *others = (
        iso.render([FLOOR, t], SIZE, PROJECTION, style).astype(int) for t in TOWERS.values()
    )
    assert all((np.abs(other - solid).max(2) > 2).mean() < 1e-3 for other in others)


@pytest.mark.parametrize("yaw", [0, 90, 200])
def test_shadows_fall_to_the_right_and_no_face_shades_itself(yaw):
    projection, style = PROJECTION.replace(yaw=yaw), iso.Style(shadows=0.5)
    assert np.array_equal(
        iso.render(FLOOR, SIZE, projection, style)[100:200, 150:250], np.full((100, 100, 4), 255)
    )
    image = iso.render([FLOOR, TOWERS["solid"]], SIZE, projection, style)
    x, y = projection.project((1, 1, 0)).astype(int)
    assert (image[y, x + 50, 1], image[y, x - 50, 1]) == (128, 255)
    assert green_at(image, (1, 1, 4), projection) == 255


def test_shadows_reach_across_a_tall_scene():
    high = iso.Brick((-71, 69, 100), (2, 2, 0.1), "white")
    image = iso.render([FLOOR, high], SIZE, PROJECTION, iso.Style(shadows=0.5))
    assert (green_at(image, (0, 0, 0)), green_at(image, (4, 4, 0))) == (128, 255)


def test_occlusion_darkens_corners_alone():
    image = iso.render([FLOOR, TOWERS["solid"]], SIZE, PROJECTION, iso.Style(occlusion=True))
    assert green_at(image, (2.15, 1, 0)) < green_at(image, (2.7, 1, 0)) < 255
    assert green_at(image, (6, 6, 0)) == green_at(image, (1, 1, 4)) == 255


def test_outlines_are_at_silhouettes_and_creases_alone():
    tower = TOWERS["voxels"]
    flat, outlined = (iso.render(tower, SIZE, PROJECTION, style) for style in ("flat", "outline"))
    lines = (flat != outlined).any(2)
    assert np.flatnonzero(lines[140]).tolist() == [168, 199, 231]
    assert np.array_equal(flat[..., 3], outlined[..., 3])


def test_the_whole_outline_is_in_a_fitted_picture():
    grid = np.zeros((5, 5, 5), bool)
    grid[::4, ::4, ::4] = True
    alpha = iso.render(iso.Voxels(grid), (200, 200), style="outline")[..., 3]
    assert alpha.any() and not (alpha[[0, -1]].any() or alpha[:, [0, -1]].any())


def test_anti_aliasing_leaves_no_dark_rim():
    cube = iso.Cube((0, 0, 0), 3, "white", iso.Shading(1, 1, 1))
    image = iso.render(cube, SIZE, PROJECTION.replace(yaw=10), iso.Style(antialias=True))
    assert set(np.unique(image[..., 3])) == {0, 64, 128, 191, 255}
    assert (image[image[..., 3] > 0, :3] == 255).all()


def test_an_anti_aliased_line_keeps_its_width():
    line = iso.Line((0, 0, 0), (0, 0, 5), "red", 3)
    image = iso.render(line, SIZE, PROJECTION, iso.Style(antialias=True))
    assert image[100, 198:202, 3].tolist() == [128, 255, 255, 128]


def test_enlarged_pixels():
    shapes = [FLOOR, TOWERS["solid"]]
    small = iso.render(shapes, (100, 75), iso.Projection((50, 40), 8, 4, 4), "outline")
    large = iso.render(
        shapes, SIZE, iso.Projection((200, 160), 32, 16, 16), iso.Style.preset("outline", pixel=4)
    )
    assert np.array_equal(large, small.repeat(4, 0).repeat(4, 1))


@pytest.mark.parametrize("fields", [{"outline": 2}, {"pixel": 1.5}, {"background": "blurple"}])
def test_a_bad_style_is_refused_by_name(fields):
    with pytest.raises(iso.IsoglError, match=next(iter(fields))):
        iso.Style(**fields)
    with pytest.raises(iso.IsoglError, match="flat, outline, soft"):
        iso.render(FLOOR, style="shiny")


def test_outlines_do_not_blacken_a_grid_that_is_finer_than_the_pixels():
    y, x = np.mgrid[:400, :400] / 40
    hills = iso.Heightmap(np.sin(x) + np.cos(y), colormap=["white", "white"], scale=15)
    flat, outlined = (iso.render(hills, SIZE, style=style) for style in ("flat", "outline"))
    inside = flat[..., 3] > 0
    assert 0.85 < outlined[inside, 1].mean() / flat[inside, 1].mean() < 1


@pytest.mark.parametrize("antialias", [False, True])
def test_occlusion_fades_from_a_wall_without_bands_or_grain(antialias):
    wall = iso.Brick((-8, -8, 0), (16, 8, 6), "white")
    style = iso.Style(occlusion=True, antialias=antialias)
    green = iso.render([FLOOR, wall], SIZE, PROJECTION, style)[..., 1].astype(int)
    # Columns of the floor, each from two pixels below the wall's foot.
    columns = np.array([green[152 + step : 190 + step, 200 + 2 * step] for step in range(16)])
    assert columns[:, 0].max() < 225 and columns[:, -1].min() == 255
    assert np.ptp(columns, axis=0).max() <= 4
    assert -1 <= np.diff(columns).min() <= np.diff(columns).max() <= 16


@pytest.mark.parametrize("yaw", [0, 25])
def test_the_shadow_of_an_upright_edge_is_soft_and_has_no_steps(yaw):
    projection, style = PROJECTION.replace(yaw=yaw), iso.Style(shadows=0.5, antialias=True)
    post = iso.Brick((0, 0, 0), (1, 1, 7), "white")
    across = iso.render([FLOOR, post], SIZE, projection, style)[140:175, 230:300, 1]
    assert (across == across[:, :1]).all()
    assert (across.min(), across.max()) == (128, 255) and len(np.unique(across)) >= 5


def test_light_does_not_depend_on_how_deep_the_rest_of_the_scene_goes():
    grid = np.random.default_rng(0).random((40, 40, 3)) < 0.3
    rubble = iso.Voxels(grid, "white", (-6, -6, 0), cell=0.3)
    plain, *deeper = (
        iso.render([FLOOR, rubble, iso.Cube((90, 0, z), 1, "red")], SIZE, PROJECTION, "soft")
        for z in (0, -1.02, -1.33, -7.77)
    )
    assert all(np.abs(plain.astype(int) - other).max() <= 3 for other in deeper)
