"""Reading and writing files: against other programs, and at two sizes. All inputs are generated.

python -m benchmarks.files [--matplotlib PYTHON]
"""

import os
import shutil
import struct
import subprocess
import sys
import time
import zlib
from argparse import ArgumentParser
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

import isogl as iso
from benchmarks import scenes
from benchmarks.measure import figure, print_table

RUNS = 3
PATIENCE = 4
"""Each time is the best of `RUNS`, or of as many as start within this many seconds."""
SCALES = 1, 10

# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
MATPLOTLIB = """
import matplotlib.pyplot as plt, numpy as np, sys
figure = plt.figure(figsize=(19.2, 10.8), dpi=100)
axes = figure.add_axes((0, 0, 1, 1), projection="3d", proj_type="ortho")
axes.voxels(np.load(sys.argv[1]))
axes.set_axis_off()
figure.savefig(sys.argv[2])
"""


def side(usual: int, scale: int, axes: int = 2) -> int:
    """The side that gives `scale` times the area, or the volume."""
    return round(usual * scale ** (1 / axes))


def city(count: int) -> iso.Scene:
    return iso.Scene([iso.Brick(*scenes.city(count))])


def heights(side: int) -> np.ndarray:
    """Rough 16-bit hills."""
    coarse = np.random.default_rng(0).integers(0, 2**16, (side // 32, side // 32), np.int32)
    smooth = Image.fromarray(coarse).resize((side, side), Image.Resampling.BILINEAR)
    return np.asarray(smooth).astype(np.uint16)


def write_tiled(side: int) -> Path:
    """Speckled ground in 12 kinds, and a block of 4 kinds on one cell in ten."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:64, :64] + 0.5
    inset = np.abs(x - 32) / 2
    tops = np.repeat([32, 0], [12, 4])[:, None, None]
    art = rng.integers(60, 200, (16, 1, 1, 4)) + rng.integers(0, 40, (16, 64, 64, 1))
    art[..., 3] = 255
    art *= ((y > tops + inset) & (y < 64 - inset))[..., None]
    Image.fromarray(np.hstack(list(art)).astype(np.uint8)).save("tiles.png")
    ground = rng.integers(1, 13, side**2)
    blocks = rng.integers(13, 17, side**2) * (rng.random(side**2) < 0.1)
    size = f'width="{side}" height="{side}"'
    layers = "".join(
        f'<layer {size}><data encoding="base64" compression="zlib">'
        f"{b64encode(zlib.compress(gids.astype('<u4').tobytes())).decode()}</data></layer>"
        for gids in (ground, blocks)
    )
    (path := Path("map.tmx")).write_text(
        f'<map orientation="isometric" {size} tilewidth="64" tileheight="32">'
        '<tileset firstgid="1" tilewidth="64" tileheight="64"><image source="tiles.png"/></tileset>'
        f"{layers}</map>"
    )
    return path


def write_vox(side: int) -> Path:
    def chunk(name: bytes, content: bytes, children: bytes = b"") -> bytes:
        return name + struct.pack("<2i", len(content), len(children)) + content + children

    grid, _ = scenes.caves(side)
    voxels = np.column_stack([np.argwhere(grid), grid[grid > 0]]).astype(np.uint8)
    model = chunk(b"SIZE", struct.pack("<3i", *grid.shape))
    model += chunk(b"XYZI", struct.pack("<i", len(voxels)) + voxels.tobytes())
    (path := Path("model.vox")).write_bytes(b"VOX \x96\0\0\0" + chunk(b"MAIN", b"", model))
    return path


def write_npy(side: int) -> Path:
    np.save(path := Path("array.npy"), scenes.caves(side)[0] > 0)
    return path


def write_heightmap(side: int) -> Path:
    Image.fromarray(heights(side)).save(path := Path("heights.png"), compress_level=1)
    return path


def write_csv(side: int) -> Path:
    np.savetxt(path := Path("heights.csv"), heights(side) / 100, "%.2f", ",")
    return path


def write_scene(suffix: str, count: int) -> Path:
    city(count).save(path := Path(f"city{suffix}"))
    return path


def tries(measure: Callable[[], object]) -> Iterator:
    deadline = time.perf_counter() + PATIENCE
    for _ in range(RUNS):
        yield measure()
        if time.perf_counter() > deadline:
            break


class Run(NamedTuple):
    seconds: float
    peak_megabytes: float
    file_megabytes: float


def run(*command: str | Path) -> Run:
    """A whole process, whose last argument is the file that it writes."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    headless = os.environ | {"QT_QPA_PLATFORM": "offscreen", "MPLBACKEND": "agg"}
    report = subprocess.check_output(launch, env=headless)
    return Run(*map(float, report.split()), Path(command[-1]).stat().st_size / 2**20)


def race(job: str, source: Path, peer: str, command: list[str]) -> Iterator[list]:
    render = sys.executable, "-m", "isogl", "render", source, "-o", "ours.png"
    ours = min(tries(partial(run, *render)))
    theirs = min(tries(partial(run, *command, source, "theirs.png")))
    yield [job, "isogl", *ours]
    yield ["", peer, *theirs]
    yield ["", f"{peer} / isogl", *(f"{figure(b / a)}x" for a, b in zip(ours, theirs, strict=True))]


def races(python: str) -> Iterator[list]:
    if shutil.which("tmxrasterizer"):
        command = ["tmxrasterizer", "--no-smoothing"]
        yield from race("200x200 Tiled map", write_tiled(200), "tmxrasterizer", command)
    else:
        yield ["200x200 Tiled map", "tmxrasterizer is not installed"]
    if subprocess.run([python, "-c", "import matplotlib"], capture_output=True).returncode == 0:
        yield from race("32x32x32 array", write_npy(32), "matplotlib", [python, "-c", MATPLOTLIB])
    else:
        yield ["32x32x32 array", "matplotlib is not installed"]


def seconds(job: Callable[[], object]) -> float:
    """The best time of a job, which starts in an empty folder each time."""

    def timed() -> float:
        with TemporaryDirectory() as folder, chdir(folder):
            start = time.perf_counter()
            job()
            return time.perf_counter() - start

    return min(tries(timed))


def growth(name: str, usual: str, times: Iterator[float]) -> list:
    small, large = times
    return [name, usual, small * 1000, large * 1000, f"{figure(large / small)}x"]


def exporters() -> Iterator[list]:
    town, block = city(10_000), city(100)

    def picture(name: str, width: int, height: int, scale: int) -> None:
        iso.export(town, name, (side(width, scale), side(height, scale)))

    def turntable(name: str, scale: int) -> None:
        iso.export_animation(block, name, (480, 360), frames=36 * scale)

    def pyramid(scale: int) -> None:
        iso.export_tiles(town, "site", (side(4096, scale), side(2048, scale)))

    def sheet(scale: int) -> None:
        iso.export_sheet(block, "a.png", (256, 256), views=8 * scale, passes=("depth", "normal"))

    for name, usual, job in (
        ("PNG", "1920x1080", partial(picture, "a.png", 1920, 1080)),
        ("Huge PNG", "12,649x6,325", partial(picture, "a.png", 12_649, 6_325)),
        ("WebP", "1920x1080", partial(picture, "a.webp", 1920, 1080)),
        ("JPEG", "1920x1080", partial(picture, "a.jpg", 1920, 1080)),
        ("Passes", "1920x1080", partial(picture, "a.npz", 1920, 1080)),
        ("SVG", "10,000 bricks", lambda scale: iso.export(city(10_000 * scale), "a.svg")),
        ("Zoomable map", "4096x2048", pyramid),
        ("Sheet with 2 passes", "8 views of 256x256", sheet),
        ("GIF", "36 frames of 480x360", partial(turntable, "a.gif")),
        ("APNG", "36 frames of 480x360", partial(turntable, "a.apng")),
        ("Animated WebP", "36 frames of 480x360", partial(turntable, "a.webp")),
    ):
        yield growth(name, usual, (seconds(partial(job, scale)) for scale in SCALES))


def readers() -> Iterator[list]:
    for name, usual, write in (
        (".vox", "100x100x100", lambda scale: write_vox(side(100, scale, 3))),
        ("Tiled", "200x200, 2 layers", lambda scale: write_tiled(side(200, scale))),
        (".npy", "128x128x128", lambda scale: write_npy(side(128, scale, 3))),
        ("16-bit PNG", "4096x4096", lambda scale: write_heightmap(side(4096, scale))),
        ("CSV", "500x500", lambda scale: write_csv(side(500, scale))),
        ("Scene, .isogl", "100,000 bricks", lambda scale: write_scene(".isogl", 100_000 * scale)),
        ("Scene, .json", "10,000 bricks", lambda scale: write_scene(".json", 10_000 * scale)),
    ):
        times = (seconds(partial(iso.load, write(scale).absolute())) for scale in SCALES)
        yield growth(name, usual, times)


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m benchmarks.files")
    parser.add_argument(
        "--matplotlib", default=sys.executable, metavar="PYTHON", help="a Python that has it"
    )
    python = parser.parse_args(arguments).matplotlib
    sizes = ["Usual size", "ms", "ms at 10 times the size", "Growth"]
    with TemporaryDirectory() as folder, chdir(folder):
        print_table(["To PNG", "Whole process", "Seconds", "Peak MB", "File MB"], races(python))
        print_table(["Writer", *sizes], exporters())
        print_table(["Reader", *sizes], readers())


if __name__ == "__main__":
    main()
