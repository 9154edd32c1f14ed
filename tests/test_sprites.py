import numpy as np
import pytest
from PIL import Image

import isogl as iso

SIZE, PROJECTION = (400, 320), iso.Projection((200, 160))
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def block(color, size):
    """A sprite image of a box, with its anchor."""
    brick = iso.Brick((0, 0, 0), size, color, iso.Shading(1, 1, 1))
    image = iso.render(brick, projection=iso.Projection())
    return image, (size[0] * 32, image.shape[0])


def shown(image, color):
    return (image == color).all(2)


def diamond(color):
    return iso.render(iso.Brick((0, 0, 0), (1, 1, 0), color), projection=iso.Projection())


@pytest.mark.parametrize("obstacles", ["sprites", "solids"])
def test_an_elephant_walks_round_a_tree_and_a_stone(obstacles):
    flat = iso.Shading(1, 1, 1)
    things = [((0, 0, 0), (2, 2, 3), GREEN), ((2, 0, 0), (1, 1, 1), BLUE)]
    bricks = [iso.Brick(*thing, flat) for thing in things]
    sprites = [iso.Sprite(block(c, s)[0], p, s, block(c, s)[1]) for p, s, c in things]
    scene = iso.Scene(sprites if obstacles == "sprites" else bricks)
    elephant = scene.add(iso.Sprite(block(RED, (2, 2, 2))[0], (0, 0, 0), (2, 2, 2)))
    corners = [(-2, -2), (3, -2), (3, 2), (-2, 2), (-2, -2)]
    with iso.Renderer(SIZE) as renderer:
        for step in np.arange(0, 4, 0.125):
            x, y = (
                np.round(np.interp(step, range(5), c) * 16) / 16 for c in zip(*corners, strict=True)
            )
            scene.update(elephant, pos=(x, y, 0))
            expected = iso.render([*bricks, iso.Brick((x, y, 0), 2, RED, flat)], SIZE, PROJECTION)
            assert np.array_equal(renderer.render(scene, PROJECTION), expected)


@pytest.mark.parametrize("x", np.arange(-1.5, 1.6, 0.25))
def test_an_upright_sprite_is_whole_on_floors_and_decals(x):
    figure = iso.Sprite(np.full((70, 50, 4), RED), (x, 0.3, 0))
    decal = iso.Sprite(np.full((64, 128, 4), GREEN), (-1, -1, 0), (2, 2, 0))
    floor = iso.Brick((-5, -5, -1), (10, 10, 1), BLUE)
    image = iso.render([figure, decal, floor], SIZE, PROJECTION)
    assert shown(image, RED).sum() == 70 * 50
    assert (shown(image, GREEN) | shown(image, RED))[128:192, 136:264].all()


def test_a_tall_picture_on_a_small_box_is_before_the_wall_behind_it():
    tree = iso.Sprite(np.full((150, 64, 4), RED), (0, 0, 0))
    walls = iso.Brick([(-1, -3, 0), (-3, -1, 0)], [(1, 6, 6), (6, 1, 6)], BLUE)
    assert shown(iso.render([tree, walls], SIZE, PROJECTION), RED).sum() == 150 * 64


@pytest.mark.parametrize("zoom", [0.3, 0.5, 0.77, 1.3])
def test_a_floor_has_no_seam_and_no_bleeding(zoom):
    sheet = np.hstack([diamond((40, 160, 90)), np.full((32, 64, 4), (255, 0, 255, 255))])
    pos = np.indices((40, 40, 1)).reshape(3, -1).T - (20, 20, 0)
    floor = iso.Sprite(iso.cut_frames(sheet, (64, 32)), pos, (1, 1, 0))
    other = iso.Sprite(iso.cut_frames(sheet, (64, 32)), (-30, -30, 0), frame=1)
    image = iso.render(
        [floor, other], (200, 120), iso.Projection((100.37, 60.61)).zoomed(zoom, (100, 60))
    )
    assert shown(image, (40, 160, 90, 255)).all()


@pytest.mark.parametrize("zoom", [1, 2, 3])
def test_crisp_at_whole_zooms_with_flips_tint_and_frames(zoom):
    frames = np.random.default_rng(0).integers(0, 256, (2, 10, 6, 4)) | (0, 0, 0, 255)
    sprite = iso.Sprite(frames, (0, 0, 0), frame=1, flip_x=True, flip_y=True, tint=(255, 0, 255))
    expected = (frames[1, ::-1, ::-1] * (1, 0, 1, 1)).repeat(zoom, 0).repeat(zoom, 1)
    assert np.array_equal(iso.render(sprite, projection=iso.Projection().zoomed(zoom)), expected)


def test_filtered_from_far_out():
    checks = np.where(np.indices((64, 64)).sum(0)[..., None] % 2, 255, (0, 0, 0, 255))
    image = iso.render(iso.Sprite(checks, (0, 0, 0)), projection=iso.Projection().zoomed(0.125))
    assert np.abs(image[..., 0] - 127.5).max() < 8


def test_soft_pixels_blend_and_picks_pass_through_clear_ones():
    image = np.zeros((32, 64, 4), int)
    image[:, :32] = 255, 0, 0, 51
    scene = iso.Scene([iso.Brick((-5, -5, -1), (10, 10, 1), BLUE), iso.Sprite(image, (0, 0, 0))])
    assert iso.render(scene, SIZE, PROJECTION)[180, 190].tolist() == [51, 0, 204, 255]
    assert [hit.id for hit in scene.pick([(190, 180), (210, 180)], PROJECTION)] == [1, 0]
    assert scene.pick((190, 180), PROJECTION).cell == (0, 0, 0)


def test_picks_agree_with_the_picture_in_a_crowd():
    rng = np.random.default_rng(1)
    tint = np.column_stack([np.arange(30), np.full((30, 2), 255)])
    crowd = iso.Sprite(
        np.full((50, 30, 4), 255), rng.uniform(-3, 3, (30, 3)) * (1, 1, 0), tint=tint
    )
    scene = iso.Scene([crowd, iso.Cube((0, 0, 0), 1.5, (99, 0, 0), iso.Shading(1, 1, 1))])
    image = iso.render(scene, SIZE, PROJECTION)
    pixels = np.argwhere(image[..., 3])[::17]
    hits = scene.pick(pixels[:, ::-1] + 0.5, PROJECTION)
    assert [99 if hit.id else hit.index for hit in hits] == image[(*pixels.T, 0)].tolist()


def test_more_pictures_than_the_atlas_holds(monkeypatch):
    monkeypatch.setattr("isogl.gl.atlas.LARGEST_SIDE", 512)
    frames = [np.full((300, 300, 4), (i, 0, 0, 255)) for i in range(9)]
    pos = [(i / 2, 0, 0) for i in range(9)]
    image = iso.render(iso.Sprite(frames, pos, frame=range(9)), projection=iso.Projection())
    assert set(image[image[..., 3] > 0, 0]) == set(range(9))


def test_instances_carry_sprites_and_lines():
    parts = [
        iso.Sprite(np.full((20, 10, 4), RED), (0, 0, 0)),
        iso.Line((0, 0, 2), (1, 0, 2), BLUE, 3),
    ]
    moves = [(0, 0, 0), (2, -1, 1)]
    placed = iso.Instances(parts, [iso.Basis(origin=move) for move in moves])
    plain = [
        parts[0].replace(pos=moves),
        iso.Line(np.add(moves, (0, 0, 2)), np.add(moves, (1, 0, 2)), BLUE, 3),
    ]
    assert np.array_equal(iso.render(placed, SIZE, PROJECTION), iso.render(plain, SIZE, PROJECTION))
    assert iso.Scene([placed]).pick(PROJECTION.project((2.5, -1, 3)), PROJECTION).index == 1


def test_a_16_bit_grey_image_keeps_its_clear_value(tmp_path):
    Image.fromarray(np.array([[1000, 40000]], np.uint16)).save(
        tmp_path / "a.png", transparency=1000
    )
    (frame,) = iso.Sprite(tmp_path / "a.png", (0, 0, 0)).image
    assert frame.pixels.tolist() == [[[3, 3, 3, 0], [156, 156, 156, 255]]]
