import os
import shlex
import signal
import subprocess
import sys
import time
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
from exported import frames_of, painted, pixels_of, same, snapshot, write_map, write_vox
from PIL import Image

import isogl as iso
from isogl.cli import main
from isogl.writers import progress

ISOGL = [sys.executable, "-m", "isogl"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with a model and a map. Gives the lines that it prints."""
    monkeypatch.chdir(tmp_path)
    write_vox(tmp_path / "pole.vox", 4, 2)
    write_map(tmp_path / "map.tmj")

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        out, err = capsys.readouterr()
        assert status or not err
        return (err if status else out).splitlines()

    return run


@pytest.mark.parametrize(
    ("flags", "request_"),
    [
        ("", {}),
        ("--size 300x200", {"size": (300, 200)}),
        ("--tile 20", {"projection": iso.Projection(tile_w=20, tile_h=10, z_scale=10)}),
        ("--tile 64 --yaw -90 --cut 0.5", {"projection": iso.Projection(yaw=-90, cut=0.5)}),
        (
            "--size 90X80 --tile 30 --tile-height 17.5 --z-scale 9 --yaw 12 --origin -2.5,40",
            {"size": (90, 80), "projection": iso.Projection((-2.5, 40), 30, 17.5, 9, 12)},
        ),
        (
            "--size 90x80 --style outline --background '#123' --pixel 2",
            {"size": (90, 80), "style": iso.Style(outline=True, background="#123", pixel=2)},
        ),
    ],
)
def test_render_draws_what_the_library_draws(run, flags, request_):
    assert run(f"render pole.vox -o a.png {flags}") == []
    assert same(pixels_of("a.png"), iso.render("pole.vox", **request_))
    assert painted(pixels_of("a.png"))


def test_a_yaw_alone_is_still_fitted(run):
    run("render pole.vox -o a.png --yaw 90")
    view = iso.Projection(yaw=90).fit(iso.load("pole.vox").bounds, (1920, 1080))
    assert same(pixels_of("a.png"), iso.render("pole.vox", (1920, 1080), view))


def test_a_tile_scales_a_maps_own_projection_and_a_size_centres_it(run):
    run("render map.tmj -o a.png --tile 64")
    run("render map.tmj -o b.png --tile 64 --size 300x200")
    large = iso.render("map.tmj").repeat(2, 0).repeat(2, 1)
    assert same(pixels_of("a.png"), large)
    top, left = (np.array([200, 300]) - large.shape[:2]) // 2
    assert same(pixels_of("b.png")[top:-top, left:-left], large)


def test_load_options_reach_the_reader(run):
    np.save("data.npy", values := np.arange(-4.0, 4).reshape(2, 2, 2))
    run("render data.npy -o a.png --size 80x80 --range -3,2 --colormap magma")
    expected = iso.render(iso.load(values, range=(-3, 2), colormap="magma"), (80, 80))
    assert same(pixels_of("a.png"), expected)


@pytest.mark.parametrize(
    ("flags", "frames"),
    [
        ("-o a.gif", 2),
        ("-o a.webp", 1),
        ("-o a.webp --animate", 2),
        ("-o a.png --turntable --frames 6", 6),
        ("-o a.apng --frame 1", 36),
    ],
)
def test_render_animates(run, flags, frames):
    run(f"render pole.vox --size 60x60 {flags}")
    assert len(frames_of(flags.split()[1])[0]) == frames


def test_a_batch_goes_on_past_a_bad_file_and_keeps_namesakes_apart(run):
    Path("other").mkdir()
    write_vox(Path("other/POLE.vox"), 1)
    write_vox(Path("pole-2.vox"), 7)
    Path("bad.vox").write_bytes(b"VOX ")
    (line,) = run("render pole.vox bad.vox other/POLE.vox pole-2.vox -o out --size 50x50", 1)
    assert line.startswith("isogl: bad.vox: ")
    made = {"pole.png": "pole.vox", "POLE-3.png": "other/POLE.vox", "pole-2.png": "pole-2.vox"}
    assert {path.name for path in Path("out").iterdir()} == set(made)
    for output, source in made.items():
        assert same(pixels_of(f"out/{output}"), iso.render(source, (50, 50)))


def test_a_batchs_lines_are_not_glued_to_its_progress_bar(run, monkeypatch):
    terminal = StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "PATIENCE", 0)
    run("render pole.vox map.tmj gone.vox -o out --size 50x50 --format svg", 1)
    assert "1/3" in terminal.getvalue() and " steps" in terminal.getvalue()
    lines = [line.rpartition("\r")[2] for line in terminal.getvalue().split("\n")]
    assert "map.tmj -> out/map.svg" in lines
    assert "isogl: gone.vox: cannot read: No such file or directory" in lines


def test_a_folder_takes_any_format(run):
    assert run("render pole.vox -o deep/out/ --format WEBP --size 50x50") == [
        "pole.vox -> deep/out/pole.webp"
    ]
    assert Image.open("deep/out/pole.webp").format == "WEBP"


@pytest.mark.parametrize("later", ["map.tmj", "art.png"])
def test_a_batch_spares_the_inputs_of_later_files(run, later):
    before = write_vox(Path("art.vox"), 2).with_suffix(".png").read_bytes()
    assert "art.png: this is an input" in run(f"render art.vox {later} -o . --size 9x9", 1)[0]
    assert Path("art.png").read_bytes() == before


def test_sheet_and_tiles_say_what_they_wrote(run):
    written = run("sheet pole.vox -o s.png --views 4 --size 40x30 --passes id,depth --tileset")
    assert written == ["s.png", "s.json", "s.depth.png", "s.id.png", "s.tsx"]
    assert pixels_of("s.png").shape == (4 * 30, 2 * 40, 4)
    assert run("tiles pole.vox -o site --tile 16") == ["site/index.html"]
    plain = iso.render("pole.vox", projection=iso.Projection().with_tile(16))
    assert same(pixels_of("site/0/0/0.png")[: plain.shape[0], : plain.shape[1]], plain)


def test_info_tells_what_a_file_holds(run):
    np.save("land.npy", np.ones((3, 5), np.int16))
    for name, facts in {
        "pole.vox": ["filled: 7 cells", "size: 4 x 2 x 4", "frames: 2"],
        "map.tmj": ["layers: ground", "map: DiamondGrid of 32x16 px, 3 tiles placed"],
        "land.npy": ["shapes: 1 Heightmap", "array: 3 x 5 int16"],
    }.items():
        assert set(facts) <= {" ".join(line.split()) for line in run(f"info {name}")}


def test_doctor_reports_and_fails_without_a_driver(run, monkeypatch):
    assert any("OpenGL" in line for line in run("doctor"))
    monkeypatch.setattr("isogl.cli.doctor.diagnose", lambda: (False, ["no driver"]))
    assert len(run("doctor", 1)) == 1


def test_without_a_display_the_demo_writes_a_new_file(run, monkeypatch):
    monkeypatch.setattr("isogl.cli.demo.has_display", lambda: False)
    Path("isogl-demo.png").write_bytes(b"mine")
    (line,) = run("demo --size 160x90")
    assert "no display" in line
    assert painted(pixels_of(line.split()[-1])) > 1000
    assert Path("isogl-demo.png").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "required: COMMAND"),
        ("draw", 2, "invalid choice"),
        ("render pole.vox", 2, "required: -o"),
        ("render pole.vox -o a.png --size 10", 2, "'10' is not a size"),
        ("render pole.vox -o a.png --tile 0", 2, "'0' is not above 0"),
        ("render pole.vox -o a.png --yaw nan", 2, "'nan' is not a number"),
        ("render pole.vox -o a.png --origin 1,2", 2, "--origin needs --size"),
        ("sheet pole.vox -o a.png --size 9x9 --origin 1,2", 2, "--origin"),
        ("render pole.vox -o a.png --style sotf", 2, "flat, outline, soft"),
        ("render pole.vox -o a.png --background whte", 2, "did you mean 'white'"),
        ("render pole.vox -o a.png --frame x", 2, "--frame: 'x' is not a whole number"),
        ("render pole.vox map.tmj -o a.png", 2, "must be a folder"),
        ("render pole.vox -o out/ --format bmp", 2, ".png, .webp"),
        ("render pole.vox -o a.bmp", 1, "a.bmp: cannot write .bmp"),
        ("render pole.vox -o map.tmj/", 1, "map.tmj: cannot write"),
        ("render absent.vox -o a.png", 1, "absent.vox: cannot read"),
        ("render 'two\nlines.vox' -o a.png", 1, "two lines.vox"),
        ("render map.tmj -o art.png", 1, "art.png: this is an input"),
        ("render map.tmj -o a.png --yaw 90", 1, "map.tmj: "),
        ("render pole.vox -o a.png --tile 9e9", 1, "more than the limit"),
        ("sheet pole.vox -o a.gif", 1, "a.gif: cannot write .gif"),
        ("tiles pole.vox -o map.tmj", 1, "map.tmj: cannot write"),
        ("tiles pole.vox -o out --workers 0", 1, "workers is 0"),
        ("info .", 1, "folder"),
        ("view absent.vox", 1, "absent.vox"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(run, tmp_path, line, status, message):
    before = snapshot(tmp_path)
    (complaint,) = run(line, status)
    assert message in complaint
    assert snapshot(tmp_path) == before


def test_the_version():
    assert subprocess.check_output([*ISOGL, "--version"]).split() == [
        b"isogl",
        iso.__version__.encode(),
    ]


def test_a_png_loads_no_library_that_it_does_not_need(run):
    script = "import sys, isogl.cli; isogl.cli.main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", script, "render", "pole.vox", "-o", "a.png"]
    loaded = set(subprocess.check_output(words, text=True).split())
    assert "moderngl" in loaded
    assert not loaded & {"PIL", "glfw", "tqdm", "distributed", "multiprocessing", "msgspec"}


@pytest.mark.parametrize("line", ["info pole.vox", "--help"])
def test_a_closed_pipe_ends_quietly(run, line):
    read_end, write_end = os.pipe()
    os.close(read_end)
    ended = subprocess.run([*ISOGL, *line.split()], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_is_one_line_and_leaves_the_earlier_file(run, tmp_path, number):
    before = snapshot(tmp_path) | {tmp_path / "a.png": b"earlier"}
    Path("a.png").write_bytes(b"earlier")
    with subprocess.Popen(
        [*ISOGL, "render", "pole.vox", "-o", "a.png", "--size", "40000x40000"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob("*.part")):
            time.sleep(0.01)
        process.send_signal(number)
        assert process.communicate()[1] == b"isogl: interrupted\n"
    assert process.returncode == 130
    assert snapshot(tmp_path) == before
