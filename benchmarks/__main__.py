"""Every benchmark in turn. Each also runs alone, as `python -m benchmarks.NAME --help` tells."""

import subprocess
import sys

from benchmarks.peers import UNTUNED

_SCREEN = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"]


def run(name: str, *arguments: str, within: list[str] | None = None) -> None:
    command = [sys.executable, "-m", f"benchmarks.{name}", *arguments]
    subprocess.run([*(within or []), *command], check=True)


run("peers")
run("peers", "city:1000", "--peers", "panda3d", "pyvista", "pygfx")
run("peers", "city:20", "city:100", "city:1000", "terrain:12,8", "--small")
run("peers", *UNTUNED, "--seed", "7", "--rounds", "1")
run("peers", "city:10000000", "terrain:1024,256", "--rounds", "1", "--peers")
run("features")
run("files")
run("flight", within=_SCREEN)
