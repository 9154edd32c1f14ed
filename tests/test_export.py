import os
import signal
import subprocess
import sys
from io import BytesIO, StringIO

import numpy as np
import pytest
from exported import painted, pixels_of, same, snapshot, village, write_map

import isogl as iso
from isogl import offscreen
from isogl.writers import progress
from isogl.writers.output import write_together

SIZE = (300, 200)
VIEW = iso.Projection((100.5, 70), 30, 15, 17, yaw=20)


@pytest.mark.parametrize("name", ["a.png", "é b.PNG", "a.webp"])
@pytest.mark.parametrize("framing", [(SIZE, None), (None, VIEW), (SIZE, VIEW)])
def test_a_lossless_file_holds_the_plain_render(tmp_path, name, framing):
    iso.export(village(), tmp_path / name, *framing)
    assert same(pixels_of(tmp_path / name), iso.render(village(), *framing))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("style", ["soft", "outline", iso.Style(pixel=3, background="pink")])
def test_every_style_is_exported(tmp_path, style):
    iso.export(village(), tmp_path / "a.png", SIZE, style=style)
    assert same(pixels_of(tmp_path / "a.png"), iso.render(village(), SIZE, style=style))


def test_with_no_framing_it_is_that_of_render(tmp_path):
    for source in village(), write_map(tmp_path / "map.tmj"), iso.Scene():
        iso.export(source, tmp_path / "a.png")
        assert same(pixels_of(tmp_path / "a.png"), iso.render(source))


def test_the_last_tile_of_a_picture_wider_than_32767_is_there(tmp_path):
    scene = iso.Scene([iso.Cube([(0, 0, 0), (520, -520, 0)], 1, ["red", "blue"])])
    iso.export(scene, tmp_path / "wide.png", projection=iso.Projection())
    pixels = pixels_of(tmp_path / "wide.png")
    alone = iso.render(iso.Cube((0, 0, 0), 1, "blue"), projection=iso.Projection())
    assert pixels.shape[1] == 520 * 64 + 64
    assert same(pixels[:, -64:], alone)


@pytest.mark.parametrize("background", [None, "black"])
def test_a_jpeg_is_flattened_on_the_background_or_on_white(tmp_path, background):
    iso.export(village(), tmp_path / "a.jpg", SIZE, style=iso.Style(background=background))
    expected = iso.render(village(), SIZE, style=iso.Style(background=background or "white"))
    assert np.abs(pixels_of(tmp_path / "a.jpg") - expected.astype(int)).mean() < 1


@pytest.mark.parametrize("suffix", [".jpeg", ".webp"])
def test_a_lower_quality_gives_a_smaller_file(tmp_path, suffix):
    low, high = (tmp_path / f"{name}{suffix}" for name in ("low", "high"))
    iso.export(village(), low, SIZE, quality=10)
    iso.export(village(), high, SIZE, quality=100)
    assert low.stat().st_size < high.stat().st_size


def test_an_npz_holds_the_passes(tmp_path):
    iso.export(village(), tmp_path / "a.npz", SIZE)
    with np.load(tmp_path / "a.npz") as arrays:
        for name, expected in iso.render_passes(village(), SIZE)._asdict().items():
            np.testing.assert_array_equal(arrays[name], expected)


def test_passes_are_aligned_with_enlarged_pixels(tmp_path):
    iso.export(village(), tmp_path / "a.npz", (301, 203), VIEW, iso.Style(pixel=4))
    with np.load(tmp_path / "a.npz") as arrays:
        assert np.array_equal(arrays["id"] >= 0, arrays["color"][..., 3] > 0)


def test_an_svg_needs_no_opengl(tmp_path):
    script = (
        "import sys, isogl as iso; iso.export(iso.Cube((0, 0, 0), 1, 'red'), 'a.svg', (40, 30));"
        "assert 'moderngl' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert 'width="40"' in (tmp_path / "a.svg").read_text()


def test_a_colour_bar_widens_the_picture_and_leaves_it_alone(tmp_path):
    heights = np.arange(12.0).reshape(3, 4)
    iso.export(heights, tmp_path / "a.png", SIZE, colorbar=True)
    pixels = pixels_of(tmp_path / "a.png")
    assert same(pixels[:, : SIZE[0]], iso.render(heights, SIZE))
    assert painted(pixels[:, SIZE[0] :]) > 500


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.bmp", {}, r"a.bmp: cannot write .bmp.*\.png, \.webp, \.jpg.*\.svg, \.gif"),
        ("a", {}, "has no suffix"),
        ("a.webp", {"size": (16_384, 1)}, "a.webp: .*16,383"),
        ("a.jpg", {"size": (65_501, 1)}, "a.jpg: .*65,500"),
        ("a.jpg", {"size": (60_000, 60_000)}, "a.jpg: .*more than the limit"),
        ("a.png", {"size": (0, 1)}, "a.png: size must be"),
        ("a.png", {"quality": 50}, "applies to .jpg and .webp"),
        ("a.jpg", {"quality": 0}, "from 1 to 100"),
        ("a.npz", {"colorbar": True}, "colour bar"),
        ("absent/a.png", {}, "absent/a.png: cannot write: No such file"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name, options, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.export(village(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_only_a_plain_file_is_replaced(tmp_path, make):
    make(tmp_path / "a.png")
    with pytest.raises(iso.IsoglError, match="not a regular file"):
        iso.export(village(), tmp_path / "a.png", SIZE)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", ["art.png", "map.tmj"])
@pytest.mark.parametrize("prepare", [str, iso.load])
def test_an_output_never_replaces_an_input(tmp_path, link, name, prepare):
    write_map(tmp_path / "map.tmj")
    output = tmp_path / ("other.png" if link else "art.png")
    if link:
        link(tmp_path / name, output)
    before = snapshot(tmp_path)
    with pytest.raises(iso.IsoglError, match="is an input"):
        iso.export(prepare(tmp_path / "map.tmj"), output)
    assert snapshot(tmp_path) == before


def test_ctrl_c_leaves_the_earlier_file(tmp_path, monkeypatch):
    def interrupted(*_):
        yield np.zeros((10, SIZE[0], 4), np.uint8)
        raise KeyboardInterrupt

    (tmp_path / "a.png").write_bytes(b"earlier")
    monkeypatch.setattr(offscreen, "render_bands", interrupted)
    with pytest.raises(KeyboardInterrupt):
        iso.export(village(), tmp_path / "a.png", SIZE)
    assert snapshot(tmp_path) == {tmp_path / "a.png": b"earlier"}


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".gif", ".apng", ".npz"])
def test_a_full_disk_leaves_the_earlier_file(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    path = tmp_path / f"a{suffix}"
    iso.export(village(), path, (100, 80))
    before, usual = snapshot(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        with pytest.raises(iso.IsoglError, match=f"a{suffix}: cannot write"):
            iso.export(village(), path, (100, 80))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert snapshot(tmp_path) == before


def test_files_written_together_all_stay_if_one_fails(tmp_path):
    def fail(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "first").write_bytes(b"earlier")
    with pytest.raises(iso.IsoglError, match="second: cannot write: No space"):
        write_together({tmp_path / "first": lambda f: f.write(b"new"), tmp_path / "second": fail})
    assert snapshot(tmp_path) == {tmp_path / "first": b"earlier"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_signal_parts_files_that_are_written_together(tmp_path, monkeypatch, number):
    def replace_and_signal(*paths, replace=os.replace):
        replace(*paths)
        signal.raise_signal(number)

    paths = tmp_path / "first", tmp_path / "second"
    monkeypatch.setattr(os, "replace", replace_and_signal)
    usual = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            write_together(dict.fromkeys(paths, lambda file: file.write(b"new")))
    finally:
        signal.signal(number, usual)
    assert snapshot(tmp_path) == dict.fromkeys(paths, b"new")


@pytest.mark.parametrize(
    ("is_terminal", "patience", "shown"), [(True, 0, True), (True, 1e6, False), (False, 0, False)]
)
def test_progress_shows_for_long_work_on_a_terminal(monkeypatch, is_terminal, patience, shown):
    stderr = StringIO()
    stderr.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stderr)
    monkeypatch.setattr(progress, "PATIENCE", patience)
    assert list(progress.tracked("abc", 3, "letters")) == ["a", "b", "c"]
    assert ("1/3" in stderr.getvalue()) == shown


@pytest.mark.parametrize("own", [None, iso.Projection().with_tile(4000)])
def test_a_notebook_shows_the_whole_scene_at_a_modest_size(own):
    scene = village()
    scene.projection = own
    assert same(pixels_of(BytesIO(scene._repr_png_())), iso.render(scene, (800, 600)))


def test_a_notebook_keeps_a_small_scenes_own_scale():
    scene = iso.Scene(village().shapes(), VIEW)
    assert same(pixels_of(BytesIO(scene._repr_png_())), iso.render(scene))
