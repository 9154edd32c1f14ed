import pickle

import numpy as np
import pytest
from tiled_files import BLUE, GREEN, RED, WHITE, D, H, V, block, noise, solid

import isogl as iso
from isogl.shapes.tiles import ImageLayer, MapObject, ObjectLayer, Tile, TileLayer
from isogl.space.boxes import Rect

GRID = iso.DiamondGrid(64, 32, origin=(200, 100))
VIEW, SIZE = GRID.projection, (400, 300)
STAGGERED = [iso.StaggeredGrid(64, 32, axis, index) for axis in "xy" for index in ("odd", "even")]


def seen(scene, point, view=VIEW):
    """The colour and the hit at the pixel that shows a world point."""
    x, y = np.floor(view.project(point)).astype(int)
    color = iso.render(scene, (1, 1), view.panned(-x, -y))[0, 0]
    return tuple(color.tolist()), scene.pick((x + 0.5, y + 0.5), view)


def room(floor=None, **wall_layer):
    """A green 5x5 floor with a red wall, two units high, on the cell (2, 2)."""
    tiles = np.zeros((2, 5, 5), int)
    tiles[0], tiles[1, 2, 2] = 1, 2
    tileset = [block(GREEN) if floor is None else floor, block(RED, 64)]
    return iso.Scene(
        [iso.TileMap(tiles, tileset, GRID, ["floor", TileLayer("walls", **wall_layer)])]
    )


def voxel_figure(x, y, z=0):
    model = iso.Voxels(np.ones((4, 4, 12), bool), BLUE, shading=iso.Shading(1, 1, 1))
    return iso.Instances(model, iso.Basis(origin=(x + 0.25, y + 0.25, z)).scaled(1 / 8))


def sprite_figure(x, y, z=0):
    return iso.Sprite(block(BLUE, 48, width=32), (x + 0.25, y + 0.25, z), (0.5, 0.5, 1.5))


figures = pytest.mark.parametrize("figure", [voxel_figure, sprite_figure])


def shares(scene, id):
    """How much of a shape shows: in the picture, and in picks of every 5th pixel of it."""
    alone = iso.render(scene[id], SIZE, VIEW)[..., 3] > 0
    hits = scene.pick(np.argwhere(alone)[::5, ::-1] + 0.5, VIEW)
    shown = (iso.render(scene, SIZE, VIEW)[alone] == BLUE).all(1)
    assert [hit.id == id for hit in hits] == shown[::5].tolist()
    return shown.mean()


@figures
@pytest.mark.parametrize(("x", "y"), [(0, 4), (3, 2), (2, 3), (2.8, 2.8), (3.4, 0.3)])
def test_a_figure_stands_whole_on_the_floor_and_before_the_wall(figure, x, y):
    scene = room()
    assert shares(scene, scene.add(figure(x, y))) == 1


@figures
def test_a_figure_is_hidden_behind_the_wall(figure):
    scene = room()
    behind = scene.add(figure(1.3, 1.3))
    assert shares(scene, behind) == 0
    scene.remove(behind)
    assert 0.3 < shares(scene, scene.add(figure(1, 2))) < 0.7


@figures
def test_a_figure_stands_on_top_of_the_wall(figure):
    scene = room()
    assert shares(scene, scene.add(figure(2, 2, 2))) == 1


@figures
@pytest.mark.parametrize(
    "floor",
    [
        block(GREEN, height=64),
        np.where(np.arange(64)[:, None] % 4, block(GREEN, height=64), block(GREEN, 12, height=64)),
        Tile(block(GREEN, 16), offset=(0, 16)),
    ],
    ids=["padded", "fringed", "thick"],
)
def test_floor_in_a_tall_image_hides_no_feet(figure, floor):
    scene = room(floor)
    assert shares(scene, scene.add(figure(0, 3))) == 1


@pytest.mark.parametrize("height", [40, 64])
def test_a_low_wall_stands(height):
    scene = room(block(GREEN, 8, height))
    assert scene.pick(VIEW.project((0.5, 3.5, 0.25)), VIEW).point[2] == 0.25


def test_a_layer_that_is_moved_up_raises_its_walls():
    scene = room(offset=(0, -64))
    color, hit = seen(scene, (2.5, 2.5, 4))
    assert (color, hit.cell, hit.point[2], scene.bounds[1, 2]) == (RED, (2, 2, 2), 4, 4)
    assert seen(scene, (2.5, 2.5, 4), VIEW.replace(cut=1.5)) == ((0, 0, 0, 0), None)


@figures
def test_a_tile_object_stands_at_its_foot(figure):
    layers = [ObjectLayer("trees", objects=[MapObject((3, 3), name="oak")])]
    scene = iso.Scene([iso.TileMap([1], [block(RED, 64)], GRID, layers)])
    assert scene.bounds.tolist() == [[2, 2, 0], [3, 3, 2]]
    _, hit = seen(scene, (2.5, 3, 1))
    assert (hit.cell, hit.normal, hit.value.object.name) == ((2, 2, 0), (0, 1, 0), "oak")
    assert shares(scene, scene.add(figure(1.3, 1.3))) == 0
    assert shares(scene, scene.add(figure(3, 2))) == 1


def test_a_pick_tells_the_layer_the_cell_and_the_tile():
    scene = room(Tile(block(GREEN), kind="grass", properties={"speed": 2}))
    _, hit = seen(scene, (4.5, 1.5, 0))
    assert (hit.index, hit.cell, hit.normal) == ((0, 1, 4), (4, 1, -1), (0, 0, 1))
    assert (hit.value.layer, hit.value.cell, hit.value.gid) == ("floor", (4, 1), 1)
    assert (hit.value.kind, hit.value.properties) == ("grass", {"speed": 2})
    hit.value.properties.clear()
    assert scene[0].tile_at("floor", (4, 1)).properties == {"speed": 2}
    assert scene[0].tile_at("walls", (4, 1)) is scene[0].tile_at("floor", (5, 1)) is None


@pytest.mark.parametrize("grid", STAGGERED, ids=repr)
def test_a_pick_on_a_staggered_map_gives_both_cells(grid):
    scene = iso.Scene([iso.TileMap(np.ones((4, 3), int), [block(RED)], grid)], grid.projection)
    for cell in np.ndindex(3, 4):
        hit = scene.pick(grid.to_screen(cell))
        assert (hit.value.cell, hit.index) == (cell, cell[::-1])
        assert hit.value.diamond == hit.cell[:2] == tuple(np.floor(hit.point[:2]))


def test_a_hits_index_changes_that_tile_and_no_earlier_reading():
    scene = room()
    before = scene[0]
    with iso.Renderer(SIZE) as renderer:
        renderer.render(scene, VIEW)
        scene.update(0, seen(scene, (2.5, 2.5, 2))[1].index, tiles=0)
        scene.update(0, before.index("walls", (0, 4)), tiles=2)
        assert np.array_equal(
            renderer.render(scene, VIEW), iso.render(scene[0].replace(), SIZE, VIEW)
        )
    assert (seen(scene, (2.5, 2.5, 2))[0], seen(scene, (0.5, 4.5, 2))[0]) == (GREEN, RED)
    assert before == room()[0] != scene[0]
    assert seen(iso.Scene([before]), (2.5, 2.5, 2))[0] == RED


def test_the_picture_of_an_edited_map_just_holds_it():
    scene = room()
    scene.update(0, np.s_[0], tiles=0)
    assert iso.render(scene, projection=VIEW).shape == (96, 64, 4)


def test_a_refused_update_changes_nothing():
    scene = room()
    for index, fields in [((0, 1, 1), {"tiles": 9}), (7, {"tiles": 1}), (..., {"hidden": "roof"})]:
        with pytest.raises(iso.IsoglError):
            scene.update(0, index, **fields)
    assert scene[0] == room()[0]
    assert seen(scene, (1.5, 4.5, 0))[0] == GREEN


def test_layers_and_groups_are_hidden_and_shown_by_name():
    scene = room(groups=["house"], hidden_by=["house"])
    for fields, color in [
        ({}, GREEN),
        ({"shown": "house"}, RED),
        ({"shown": ["walls"]}, RED),
        ({"hidden": {"house"}}, GREEN),
        ({"hidden": ()}, RED),
    ]:
        scene.update(0, **fields)
        assert seen(scene, (2.5, 2.5, 2))[0] == color


def test_time_picks_the_frames_of_cells_and_objects():
    tileset = [Tile(block(RED), frames=[(2, 0.1), (1, 0), (3, 0.2)]), block(GREEN), block(BLUE)]
    layers = [TileLayer("cells", size=(1, 1)), ObjectLayer("loose", objects=[MapObject((3, 3))])]
    scene = iso.Scene([iso.TileMap([1, 1], tileset, GRID, layers)])
    for time, color in [(0, GREEN), (0.1, BLUE), (0.299, BLUE), (0.3, GREEN), (-0.05, BLUE)]:
        scene.update(0, time=time)
        assert seen(scene, (0.5, 0.5, 0))[0] == seen(scene, (2.5, 2.5, 0))[0] == color


def test_frame_times_cover_one_loop_of_the_tiles_in_use():
    loops = [[(1, 0.1), (2, 0.3)], [(1, 0.3), (2, 0.3)], [(1, 0.007), (2, 0.004)]]
    tileset = [Tile(block(RED), frames=frames) for frames in loops]
    assert iso.TileMap([[1, 0]], tileset).frame_times() == ([0, 0.1], 0.4)
    both = [0, 0.1, 0.3, 0.4, 0.5, 0.6, 0.8, 0.9]
    assert iso.TileMap([[1, 2 | H]], tileset).frame_times() == (both, 1.2)
    assert room()[0].frame_times() == ([0], 0)


@pytest.mark.parametrize("flags", [0, H, V, D, H | V, D | H, D | V, D | H | V])
def test_flips_apply_the_diagonal_first(flags):
    expected = art = noise(64, 32)
    expected = expected.swapaxes(0, 1) if flags & D else expected
    expected = expected[:: -1 if flags & V else 1, :: -1 if flags & H else 1]
    assert np.array_equal(iso.render(iso.TileMap([[1 | flags]], [art]), projection=VIEW), expected)


@pytest.mark.parametrize("grid", [GRID, *STAGGERED], ids=repr)
def test_a_window_gets_all_that_reaches_it_in_order_and_little_else(grid):
    rng = np.random.default_rng(3)
    tiles = rng.integers(0, 4, (2, 2, 30, 30)) | rng.integers(0, 8, (2, 2, 30, 30)) << 29
    tileset = [solid(RED), Tile(solid(GREEN, 100, 150), offset=(-70, 40)), solid(BLUE, 9, 5)]
    layers = [
        TileLayer("a", chunks=[(0, 0), (-30, -60)]),
        TileLayer("b", chunks=[(3, 1), (-27, 1)], offset=(-50.5, 90)),
    ]
    tilemap, view = iso.TileMap(tiles, tileset, grid, layers), VIEW.replace(tile_h=20).view
    everything = tilemap.billboards(view, Rect(-(10**5), -(10**5), 10**5, 10**5))
    assert len(everything) == np.count_nonzero(tiles & 3)
    extents = everything.extents()
    assert np.allclose(
        tilemap.screen_extent(view), [*extents.min(0)[:2], *extents.max(0)[2:]], atol=0.01
    )
    for x, y, width, height in rng.integers((-1500, -900, 1, 1), (1500, 900, 200, 200), (60, 4)):
        rect = Rect(x, y, x + width, y + height)
        reaching = everything.tag[
            ((extents[:, :2] < rect[2:]) & (extents[:, 2:] > rect[:2])).all(1)
        ]
        tags = tilemap.billboards(view, rect).tag
        assert np.array_equal(tags[np.isin(tags, reaching)], reaching)
        assert len(tags) <= 1.3 * len(reaching) + 8


def test_only_the_pictures_in_use_are_passed_on():
    boards = room()[0].billboards(VIEW.view, Rect(70, 180, 71, 181))
    assert [picture.size for picture in boards.pictures] == [(64, 32)]


def test_chunks_that_are_far_apart_just_work():
    layers = [TileLayer("islands", chunks=[(0, 0), (10**7, -(10**7))])]
    scene = iso.Scene([iso.TileMap(np.ones((2, 4, 4), int), [block(RED)], GRID, layers)])
    color, hit = seen(scene, (10**7 + 1.5, -(10**7) + 2.5, 0))
    assert (color, hit.index) == (RED, (1, 2, 1))
    assert iso.render(scene, (64, 64)).shape == (64, 64, 4)


def test_a_vast_map_seen_from_afar_is_thinned_out_but_has_no_holes():
    tilemap = iso.TileMap(np.ones((1500, 1500), int), [block(RED)])
    view = iso.Projection((100, 0)).with_tile(0.125, about=(100, 0))
    assert len(tilemap.billboards(view.view, Rect(0, 0, 200, 100))) < 2**19
    assert (iso.render(tilemap, (200, 100), view)[30:60, 70:130] == RED).all()


@pytest.mark.parametrize("zoom", [0.3, 0.77, 1, 2.5])
def test_a_floor_has_no_seam_and_nothing_bleeds_in(zoom):
    atlas = np.hstack([block(GREEN), solid((255, 0, 255, 255))])
    tiles = np.ones((40, 40), int)
    tiles[0, 0] = 2
    tilemap = iso.TileMap(tiles, iso.cut_frames(atlas, (64, 32)))
    view = iso.Projection().zoomed(zoom).looking_at((20, 20, 0), (100, 50)).panned(0.37, 0.61)
    assert (iso.render(tilemap, (200, 100), view) == GREEN).all()


def test_cells_stay_on_the_worlds_grid_in_a_view_of_another_shape():
    view = iso.Projection((200, 50), 40, 40, 10)
    assert seen(room(), (4.9, 4.9, 0), view)[1].cell[:2] == (4, 4)
    assert seen(room(), (5.1, 5.1, 0), view) == ((0, 0, 0, 0), None)


def test_an_image_repeats_without_end_and_a_pick_on_it_gives_the_cell():
    layers = [ImageLayer("sky", offset=(5, 7), repeat=(True, False))]
    scene = iso.Scene([iso.TileMap([1], [art := noise(30, 20)], GRID, layers)])
    picture = iso.render(scene, (90, 22), iso.Projection((-30005, -6)))
    assert np.array_equal(picture[1:21], np.tile(art, (1, 3, 1)))
    assert not picture[[0, 21]].any()
    assert seen(scene, (7.5, -6.5, 0))[1].cell == (7, -7, -1)


@pytest.mark.parametrize("yaw", [0.001, 90, 180])
def test_a_turn_is_refused(yaw):
    for use in (lambda v: iso.render(room(), SIZE, v), lambda v: room().pick((0, 0), v)):
        with pytest.raises(iso.IsoglError, match="painted for one side"):
            use(VIEW.replace(yaw=yaw))


def test_its_fields_make_it_again():
    tilemap = room(tint="#ff000080", properties={"a": {"b": [1, 2]}})[0]
    assert type(tilemap)(**tilemap.fields()) == pickle.loads(pickle.dumps(tilemap)) == tilemap


def test_a_map_without_tiles_is_an_empty_picture():
    assert not iso.render(iso.TileMap(np.zeros((0, 0), int), []), (8, 8)).any()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda art: iso.TileMap([[2]], art), "'layer 0' uses the tile 2"),
        (lambda art: iso.TileMap([[-1]], art), "whole tile numbers"),
        (lambda art: iso.TileMap([[0.5]], art), "whole tile numbers"),
        (lambda art: iso.TileMap([1], art), r"shape \(y, x\)"),
        (lambda art: iso.TileMap([[1]], art[0]), "tileset"),
        (lambda art: iso.TileMap([[1]], art, (64, 32)), "DiamondGrid"),
        (
            lambda art: iso.TileMap([[1]], art, layers=["a", "b"]),
            "1 entries, but its layers take 2",
        ),
        (lambda art: iso.TileMap([[1]], art, hidden="roof"), "called 'roof'; it has 'layer 0'"),
        (lambda art: iso.TileMap([[1]], art, time=np.inf), "time"),
        (lambda art: iso.TileMap([[1]], [*art, Tile(art[0], gid=1)]), "two tiles have the gid 1"),
        (
            lambda art: iso.TileMap([[1]], [Tile(art[0], frames=[(5, 1)])]),
            "animation uses the tile 5",
        ),
        (
            lambda art: iso.TileMap(
                [[1, 1]] * 2, art, None, [TileLayer("a", size=(2, 1), chunks=[(0, 0), (1, 0)])]
            ),
            "whole chunks apart",
        ),
        (lambda art: iso.TileMap([[1]], art).index("layer 0", (1, 0)), "does not reach"),
        (lambda art: Tile(art[0], properties={"a": object()}), "Tile.properties"),
        (lambda art: MapObject((0, np.nan)), "MapObject.pos"),
    ],
)
def test_bad_fields_are_refused(make, cause):
    with pytest.raises(iso.IsoglError, match=cause):
        make([block(WHITE)])
