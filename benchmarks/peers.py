"""isogl against general 3-D engines, as ratios from one run."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.engines import MODES
from benchmarks.measure import figure, print_table
from benchmarks.world import World

HEADLINE = ["city:1000000", "terrain"]
UNTUNED = [
    "city:100000",
    "shuffled:500000",
    "mixed:300000",
    "giants:400000",
    "heap:300000",
    "caves",
]
ROWS = {
    "pan": "pan and read, ms",
    "edit": "edit one solid, ms",
    "zoom": "whole scene at a new zoom, ms",
    "first": "arrays to first frame, ms",
    "png": "process start to PNG, ms",
    "pick": "pick, ms",
    "first pick": "first pick, ms",
    "memory": "peak memory, MB",
    "movers": "1,000 moving cubes, ms",
    "step": "128x128 step and read, ms",
}
_HEADLESS = {"EGL_PLATFORM": "surfaceless", "VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow"}

Figures = dict[str, float]


def run(trial: str, engine: str, mode: str, path: Path) -> Figures:
    command = [
        sys.executable,
        "-m",
        "benchmarks.trial",
        trial,
        engine,
        mode,
        path,
        str(time.time()),
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=_HEADLESS | dict(os.environ))
    if done.returncode:
        sys.exit(f"{engine} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def contest(trial: str, scene: str, engines: list[str], rounds: int, seed: int) -> list[Figures]:
    """Each engine's figures: the median of the rounds, in its best mode for each."""
    samples: dict = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    with TemporaryDirectory() as folder:
        path = Path(folder, "scene.npz")
        World.write(path, scene, seed)
        for _ in range(rounds):
            for engine in engines:
                for mode in MODES[engine]:
                    for row, value in run(trial, engine, mode, path).items():
                        samples[engine][row][mode].append(value)
    return [
        {row: min(map(median, modes.values())) for row, modes in samples[engine].items()}
        for engine in engines
    ]


def compare(trial: str, scene: str, peers: list[str], rounds: int, seed: int) -> None:
    ours, *theirs = contest(trial, scene, ["isogl", *peers], rounds, seed)

    def rows() -> Iterator[list[object]]:
        for row in filter(ours.__contains__, ROWS):
            ratios = (f"{figure(peer[row])} ({peer[row] / ours[row]:.1f}x)" for peer in theirs)
            yield [ROWS[row], float(ours[row]), *ratios]

    print_table([Path(scene).name, "isogl", *peers], rows())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="such as city:5000, caves:128 or a .vox file")
    parser.add_argument("--peers", nargs="*", default=["panda3d"], choices=list(MODES)[1:])
    parser.add_argument("--small", action="store_true", help="time 128x128 frames")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    for scene in options.scenes or HEADLINE:
        trial = "small" if options.small else "full"
        compare(trial, scene, options.peers, options.rounds, options.seed)


if __name__ == "__main__":
    main()
