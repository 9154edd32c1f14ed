import json
import os
import subprocess

import numpy as np
import pytest
from exported import painted, pixels_of, same, snapshot, village, write_map, write_vox
from PIL import Image

import isogl as iso

SMALL = iso.Projection().with_tile(16)


def cells_of(path, image=None):
    """The JSON, and each cell's pixels as an engine would cut them."""
    atlas = json.loads(path.with_suffix(".json").read_text())
    sheet = np.asarray(Image.open(path.with_name(image or atlas["meta"]["image"])))
    assert atlas["meta"]["size"] == {"w": sheet.shape[1], "h": sheet.shape[0]}
    boxes = (frame["frame"].values() for frame in atlas["frames"].values())
    return atlas, [sheet[y : y + h, x : x + w] for x, y, w, h in boxes]


def views_of(atlas):
    return [iso.Projection(**fields) for fields in atlas["meta"]["projections"]]


@pytest.mark.parametrize("views", [1, 4, 7])
@pytest.mark.parametrize(
    "framing", [(None, None), ((90, 70), None), (None, SMALL), ((99, 99), SMALL)]
)
def test_each_cell_is_a_whole_render_about_one_pivot(tmp_path, views, framing):
    iso.export_sheet(village(), tmp_path / "a.png", *framing, views=views)
    atlas, cells = cells_of(tmp_path / "a.png")
    assert [view.yaw for view in views_of(atlas)] == [360 * n / views for n in range(views)]
    for cell, frame, view in zip(cells, atlas["frames"].values(), views_of(atlas), strict=True):
        size = cell.shape[1::-1]
        assert size == (framing[0] or size)
        assert same(cell, iso.render(village(), size, view))
        assert painted(cell[1:-1, 1:-1]) == painted(iso.render(village(), projection=view))
        pivot = np.multiply(list(frame["pivot"].values()), size)
        np.testing.assert_allclose(view.project((3, 2, 0)), pivot, atol=1e-9)


def test_rows_are_directions_and_columns_are_frames(tmp_path):
    model = write_vox(tmp_path / "pole.vox", 1, 6, 3)
    iso.export_sheet(model, tmp_path / "pole.webp", projection=SMALL, views=4, fps=20)
    atlas, cells = cells_of(tmp_path / "pole.webp")
    height, width = cells[0].shape[:2]
    assert atlas["frames"]["pole_3_2"]["frame"] == {"x": 2 * width, "y": 3 * height} | {
        "w": width,
        "h": height,
    }
    assert {frame["duration"] for frame in atlas["frames"].values()} == {50}
    for tag, view in zip(atlas["meta"]["frameTags"], views_of(atlas), strict=True):
        for number, cell in enumerate(cells[tag["from"] : tag["to"] + 1]):
            scene = iso.load(model, frame=number)
            assert same(cell, iso.render(scene, (width, height), view))
            assert painted(cell) == painted(iso.render(scene, projection=view))


def test_a_map_has_one_direction(tmp_path):
    iso.export_sheet(write_map(tmp_path / "map.tmj"), tmp_path / "a.png")
    atlas, _ = cells_of(tmp_path / "a.png")
    assert [frame["duration"] for frame in atlas["frames"].values()] == [100, 300]
    with pytest.raises(iso.IsoglError, match="cannot be turned; its sheet has 1 view"):
        iso.export_sheet(tmp_path / "map.tmj", tmp_path / "a.png", views=4)


def test_the_passes_agree_with_picks(tmp_path):
    scene, path = village(glass=False), tmp_path / "a.png"
    passes = ("depth", "normal", "id", "index")
    iso.export_sheet(scene, path, projection=SMALL, views=3, passes=passes)
    atlas, colors = cells_of(path)
    cells = {name: cells_of(path, atlas["meta"]["passes"][name])[1][1] for name in passes}
    view, (low, high) = views_of(atlas)[1], atlas["meta"]["depthRange"]
    for name in passes:
        covered = cells[name] if name == "depth" else cells[name][..., 3]
        assert np.array_equal(covered > 0, colors[1][..., 3] > 0)
    places = np.argwhere(cells["depth"])[::23]
    for (y, x), hit in zip(places, scene.pick(places[:, ::-1] + 0.5, view), strict=True):
        assert cells["id"][y, x].tolist() == [0, 0, hit.id, 255]
        assert cells["index"][y, x].tolist() == [0, 0, hit.index, 255]
        height = low + (int(cells["depth"][y, x]) - 1) / 65534 * (high - low)
        assert height == pytest.approx(hit.point[2], abs=0.01)


def test_normals_are_the_viewers_in_every_direction(tmp_path):
    iso.export_sheet(
        iso.Cube((0, 0, 0), 1, "red"), tmp_path / "a.png", None, SMALL, passes="normal"
    )
    root2, root3, root6 = np.sqrt([2, 3, 6])
    top, left = (0, 2 / root6, 1 / root3), (-1 / root2, -1 / root6, 1 / root3)
    right = (1 / root2, -1 / root6, 1 / root3)
    for cell in cells_of(tmp_path / "a.png", "a.normal.png")[1][::2]:
        found = cell[[4, 11, 11], [9, 4, 13], :3] / 127.5 - 1
        np.testing.assert_allclose(found, [top, left, right], atol=0.01)


def test_tiled_draws_the_tileset_with_the_pivot_in_the_middle_of_the_cell(tmp_path, shared):
    model = shared / "corpus/vox/chr_mayor.vox"
    iso.export_sheet(model, tmp_path / "a & b.png", None, SMALL, views=4, tileset=True)
    atlas, cells = cells_of(tmp_path / "a & b.png")
    side = int(np.ptp(iso.load(model).bounds, axis=0)[:2].max())
    tiles = ["0"] * 81
    tiles[40] = "3"
    (tmp_path / "map.tmx").write_text(
        f'<map version="1.8" orientation="isometric" width="9" height="9" tilewidth="{side * 16}" '
        f'tileheight="{side * 8}"><tileset firstgid="1" source="a &amp; b.tsx"/>'
        f'<layer width="9" height="9"><data encoding="csv">{",".join(tiles)}</data></layer></map>'
    )
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(
        ["tmxrasterizer", "map.tmx", "map.png"], cwd=tmp_path, env=environment, check=True
    )
    drawn, (height, width) = pixels_of(tmp_path / "map.png"), cells[2].shape[:2]
    pivot = atlas["meta"]["slices"][0]["keys"][0]["pivot"]
    left, top = drawn.shape[1] // 2 - pivot["x"], drawn.shape[0] // 2 - pivot["y"]
    assert same(drawn[top : top + height, left : left + width], cells[2])
    assert painted(drawn) == painted(cells[2]) > 0


def test_the_json_never_replaces_an_input(tmp_path):
    write_map(tmp_path / "map.json")
    before = snapshot(tmp_path)
    with pytest.raises(iso.IsoglError, match=r"map\.json: this is an input"):
        iso.export_sheet(tmp_path / "map.json", tmp_path / "map.png")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": 0}, "views is 0"),
        ({"passes": ["dept"]}, "the passes are depth"),
        ({"size": (20, 20), "projection": SMALL}, r"needs \d+x\d+ px"),
        ({"size": (30_000, 30_000)}, "more than the limit"),
    ],
)
def test_bad_requests_are_refused(tmp_path, options, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.export_sheet(village(), tmp_path / "a.png", **options)
    assert not snapshot(tmp_path)
