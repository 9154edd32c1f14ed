import gc
import re
import socket
import weakref
from base64 import b64encode
from hashlib import sha256

import numpy as np
import pytest
from exported import painted, pixels_of, same, snapshot, village, write_map
from PIL import Image

import isogl as iso
from isogl.writers.tiles import jobs, pyramid

VIEW = iso.Projection().with_tile(120)


@pytest.fixture
def drawn(monkeypatch):
    """The blocks that this process draws, which are small so that a small map has several."""
    blocks, draw = [], pyramid.Pyramid.draw
    monkeypatch.setattr(pyramid, "_BLOCK_LEVELS", 1)
    monkeypatch.setattr(pyramid.Pyramid, "draw", lambda *a: blocks.append(a[1]) or draw(*a))
    return blocks


def stitched(folder, level, fill=(0, 0, 0, 0)):
    whole = np.full((256 << level, 256 << level, 4), fill, np.uint8)
    for path in folder.glob(f"{level}/*/*.png"):
        x, y = 256 * int(path.parent.name), 256 * int(path.stem)
        whole[y : y + 256, x : x + 256] = tile = pixels_of(path)
        assert (tile != fill).any()
    return whole


def contents(folder):
    files = snapshot(folder).items()
    return {path.relative_to(folder): data for path, data in files if path.suffix == ".png"}


@pytest.mark.parametrize("style", ["flat", "soft", iso.Style(pixel=3, background="pink")])
def test_the_deepest_level_is_the_plain_render_and_the_others_halve_it(tmp_path, drawn, style):
    iso.export_tiles(village(), tmp_path, projection=VIEW, style=style)
    plain, fill = iso.render(village(), None, VIEW, style), getattr(style, "rgba", (0, 0, 0, 0))
    levels = [stitched(tmp_path, level, fill) for level in range(3)]
    assert len(drawn) > 1
    assert not (tmp_path / "3").exists()
    assert same(levels[2][: plain.shape[0], : plain.shape[1]], plain)
    for level in (0, 1):
        assert same(levels[level], np.asarray(Image.fromarray(levels[level + 1]).reduce(2)))


def test_a_map_keeps_its_own_scale(tmp_path):
    source = write_map(tmp_path / "<b>&.tmj")
    page = iso.export_tiles(source, tmp_path / "out")
    plain = iso.render(source)
    assert same(stitched(tmp_path / "out", 0)[: plain.shape[0], : plain.shape[1]], plain)
    assert "<title>&lt;b&gt;&amp;.tmj</title>" in page.read_text()


def test_the_page_needs_only_files_beside_it(tmp_path):
    page = iso.export_tiles(iso.Scene(), tmp_path).read_text()
    assert "http" not in page
    for name in re.findall(r'(?:src|href)="(?!data:)(.*?)"', page):
        assert "leaflet" in (tmp_path / name).read_text()
    assert "Redistribution" in (tmp_path / "leaflet/LICENSE").read_text()


def test_the_copy_of_leaflet_is_its_makers_release(tmp_path):
    """It comes from someone else's package. These are the integrity hashes of Leaflet 1.9.4."""
    iso.export_tiles(iso.Scene(), tmp_path)
    for name, integrity in {
        "leaflet.js": b"20nQCchB9co0qIjJZRGuk2/Z9VM+kNiyxNV1lvTlZBo=",
        "leaflet.css": b"p4NxAoJBhIIN+hmNHrzRCf9tD/miZyoHS5obTRR9BMY=",
    }.items():
        assert b64encode(sha256((tmp_path / "leaflet" / name).read_bytes()).digest()) == integrity


def test_the_empty_parts_of_a_sparse_world_are_not_drawn(tmp_path, drawn):
    cubes = iso.Cube([(0, 0, 0), (9000, 0, 0)], 1, "red")
    iso.export_tiles(cubes, tmp_path, projection=iso.Projection())
    assert len(drawn) <= 5
    assert sum(painted(pixels_of(path)) for path in tmp_path.glob("11/*/*.png")) == 2 * 3072


def test_an_interrupted_export_goes_on_where_it_stopped(tmp_path, drawn, monkeypatch):
    iso.export_tiles(village(), tmp_path / "whole", projection=VIEW)
    blocks, draw = drawn.copy(), pyramid.Pyramid.draw
    drawn.clear()

    def interrupted(*arguments):
        if drawn:
            raise KeyboardInterrupt
        return draw(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pyramid.Pyramid, "draw", interrupted)
        iso.export_tiles(village(), tmp_path / "parts", projection=VIEW)
    with (tmp_path / "parts/isogl-tiles.log").open("a") as journal:
        journal.write("\n[[1,1,0],[2,")
    iso.export_tiles(village(), tmp_path / "parts", projection=VIEW)
    assert drawn == blocks
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


def test_only_lost_tiles_are_drawn_again(tmp_path, drawn):
    iso.export_tiles(village(), tmp_path, projection=VIEW)
    before = contents(tmp_path)
    (tmp_path / "2/1/1.png").unlink()
    (tmp_path / "0/0/0.png").unlink()
    drawn.clear()
    iso.export_tiles(village(), tmp_path, projection=VIEW)
    assert drawn == [(1, 0, 0)]
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "change",
    [{"source": village(glass=False)}, {"projection": iso.Projection()}, {"style": "outline"}],
)
def test_no_tile_of_an_older_export_is_kept_and_no_other_file_is_lost(tmp_path, change):
    request = {"source": village(), "projection": VIEW}
    iso.export_tiles(folder=tmp_path / "used", **request)
    notes = [tmp_path / "used/notes.txt", tmp_path / "used/2/0/notes.txt"]
    for path in notes:
        path.write_text("mine")
    for name in ("used", "fresh"):
        iso.export_tiles(folder=tmp_path / name, **request | change)
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")
    assert [path.read_text() for path in notes] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["index.html", "0/0/0.png", "leaflet/leaflet.js"])
def test_a_folder_with_someone_elses_map_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(iso.IsoglError, match="isogl did not write this"):
        iso.export_tiles(village(), tmp_path)
    assert snapshot(tmp_path) == {tmp_path / name: b"mine"}


def test_a_tile_that_is_the_input_stays(tmp_path):
    iso.export_tiles(village(), tmp_path)
    with pytest.raises(iso.IsoglError, match="is an input"):
        iso.export_tiles(tmp_path / "0/0/0.png", tmp_path)


@pytest.fixture
def ridge():
    """A scene of three blocks at full size."""
    return iso.Scene([iso.Cube([(n, -n, 0) for n in range(0, 80, 4)], 2, "teal")], iso.Projection())


def test_processes_draw_the_same_tiles(tmp_path, ridge):
    iso.export_tiles(ridge, tmp_path / "here")
    iso.export_tiles(ridge, tmp_path / "apart", workers=2)
    assert contents(tmp_path / "apart") == contents(tmp_path / "here") != {}


def test_a_dask_cluster_draws_the_same_tiles(tmp_path, ridge):
    from distributed import LocalCluster

    iso.export_tiles(ridge, tmp_path / "here")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **settings) as cluster:
        iso.export_tiles(ridge, tmp_path / "apart", scheduler=cluster.scheduler_address)
    assert contents(tmp_path / "apart") == contents(tmp_path / "here") != {}


def test_a_cluster_that_does_not_answer_leaves_the_older_map(tmp_path, ridge, monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    iso.export_tiles(village(), tmp_path)
    before = snapshot(tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(iso.IsoglError, match="Dask cluster failed"):
            iso.export_tiles(ridge, tmp_path, scheduler="tcp://{}:{}".format(*deaf.getsockname()))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheduler": "foo://"}, "not an address"),
        ({"scheduler": "tcp://127.0.0.1:99999"}, "not an address"),
        ({"workers": 0}, "workers is 0"),
        ({"style": iso.Style(background="#ffffff80")}, "clear or opaque"),
    ],
)
def test_bad_requests_are_refused(tmp_path, options, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.export_tiles(village(), tmp_path, **options)
    assert not snapshot(tmp_path)


def test_a_blocks_picture_is_freed_without_the_garbage_collector(tmp_path, monkeypatch):
    pictures = []

    def watched(*request):
        pictures.append(weakref.ref(picture := iso.render(*request)))
        return picture

    monkeypatch.setattr("isogl.writers.tiles.pyramid.render", watched)
    gc.disable()
    try:
        iso.export_tiles(iso.Cube((0, 0, 0), 8, "red"), tmp_path)
        assert [picture() is None for picture in pictures] == [True]
    finally:
        gc.enable()
