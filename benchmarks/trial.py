"""One engine on one scene, in a process of its own. It prints its figures as JSON."""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.engines import Engine
from benchmarks.measure import milliseconds, peak_megabytes
from benchmarks.world import RIGHT, TILE_32, World

SIZE, SMALL_SIZE = (1920, 1080), (128, 128)


def full_frames(make: type[Engine], mode: str, path: Path, started: float) -> dict[str, float]:
    from PIL import Image

    world, figures = World(path), {}
    fitting, start = world.fitting_scale(SIZE), time.perf_counter()
    engine = make(world, SIZE, mode)
    engine.look(world.centre, fitting)
    image = engine.image()
    figures["first"] = (time.perf_counter() - start) * 1000
    picture = Image.fromarray(np.ascontiguousarray(image[..., :3]))
    picture.save(path.with_suffix(".png"), compress_level=1)
    figures["png"] = (time.time() - started) * 1000

    def zoom(step: int) -> None:
        engine.look(world.centre, fitting * 0.99 ** (step + 1))
        engine.draw()

    def pan(step: int) -> None:
        engine.look(world.centre + RIGHT * 8 * (step - 120) / TILE_32, TILE_32)
        engine.image()

    figures["zoom"] = median(milliseconds(zoom))
    pan(-1)
    figures["pan"] = mean(milliseconds(pan, 240, 3))
    engine.look(world.centre, TILE_32)
    engine.draw()
    points = np.random.default_rng(0).uniform((810, 440), (1110, 640), (31, 2)).tolist()
    picks = milliseconds(lambda step: engine.pick(*points[step]), len(points))
    figures["first pick"], figures["pick"] = picks[0], median(picks[1:])
    figures["edit"] = median(milliseconds(lambda step: (engine.edit(6 + step % 5), engine.draw())))
    figures["memory"] = peak_megabytes()
    figures["movers"] = median(_movers(engine, world, 1000, 25, engine.draw, 60))
    return figures


def small_frames(make: type[Engine], mode: str, path: Path, started: float) -> dict[str, float]:
    world = World(path)
    engine = make(world, SMALL_SIZE, mode)
    engine.look(world.centre, world.fitting_scale(SMALL_SIZE))
    return {"step": median(_movers(engine, world, 4, world.extent[0] / 3, engine.image, 1000))}


def _movers(engine: Engine, world: World, count: int, reach: float, finish, most: int) -> list:
    rng = np.random.default_rng(0)
    homes = world.centre + rng.uniform(-1, 1, (count, 3)) * (reach, reach, 2)
    turns = rng.uniform(0, 7, (count, 1)) + np.arange(most)[:, None, None] / 10
    places = homes + np.sin(turns + (0, np.pi / 2, 0)) * (1, 1, 0)
    milliseconds(lambda step: (engine.move(places[-step]), finish()), 4, np.inf)  # to warm up
    return milliseconds(lambda step: (engine.move(places[step]), finish()), most)


def main(trial: str, name: str, mode: str, path: str, started: str) -> None:
    make = import_module(f"benchmarks.engines.with_{name}").Engine
    measure = {"full": full_frames, "small": small_frames}[trial]
    print(json.dumps(measure(make, mode, Path(path), float(started))), flush=True)
    os._exit(0)  # some engines are slow to shut down, or crash


if __name__ == "__main__":
    main(*sys.argv[1:])
