"""A scripted flight over a million bricks and an 8M-voxel terrain, in a real window.

With no desktop: xvfb-run -a -s "-screen 0 1920x1080x24" python -m benchmarks.flight
"""

import time
from functools import partial

import numpy as np

import isogl as iso
from benchmarks import scenes
from benchmarks.measure import milliseconds

SMOOTH_MS = 33
SIZE = (1920, 1080)
CENTRE = (SIZE[0] / 2, SIZE[1] / 2)


def pan(start, share, x, y):
    return start.panned(round(x * share), round(y * share))


def zoom(start, share, factor):
    return start.zoomed(factor**share, CENTRE)


def turn(start, share, degrees):
    return start.replace(yaw=start.yaw + degrees * share).looking_at(
        start.unproject(CENTRE), CENTRE
    )


LEGS = [  # seconds, the move, and whether to wait for a sharp picture after it
    (1.0, partial(pan, x=-500, y=-200), False),
    (1.0, partial(zoom, factor=4), True),
    (1.5, partial(pan, x=2000, y=800), False),
    (0.4, partial(turn, degrees=90), True),
    (1.0, partial(zoom, factor=8), False),
    (1.5, partial(pan, x=-3000, y=0), True),
    (2.0, partial(turn, degrees=135), True),
    (1.5, partial(zoom, factor=1 / 32), False),
    (0.4, partial(turn, degrees=135), True),
]


def flight(scene):
    """The seconds to open the window, and those of each frame on the way in, around and out.

    A frame is one `Viewer.step`, which includes the wait that keeps to 60 frames a second.
    """
    frames, opening = [], time.perf_counter()
    with iso.Viewer(scene, iso.Projection().fit(scene.bounds, SIZE), SIZE) as viewer:
        opening = time.perf_counter() - opening

        def step():
            start = time.perf_counter()
            if not viewer.step():
                raise SystemExit("the window was closed during the flight")
            frames.append(time.perf_counter() - start)

        for seconds, move, rests in [(0.1, partial(pan, x=0, y=0), True), *LEGS]:
            start, began, share = viewer.projection, time.perf_counter(), 0
            while share < 1:
                share = min((time.perf_counter() - began) / seconds, 1)
                viewer.projection = move(start, share)
                step()
            while rests and not viewer.is_sharp:
                step()
    return opening, np.array(frames)


def pan_time(scene, style):
    """The mean milliseconds of a frame that pans 8 px onto new ground, and is sharp."""
    start = iso.Projection((0, 0), 32, 16, 16).looking_at(scene.bounds.mean(0), (0, CENTRE[1]))
    with iso.Viewer(scene, start, SIZE, style=style) as viewer:

        def frame(number):
            viewer.projection = start.panned(8 * number, 0)
            while viewer.step() and not viewer.is_sharp:
                pass

        frame(0)
        return np.mean(milliseconds(lambda number: frame(number + 1), 240, 10))


def main():
    city = iso.Scene([iso.Brick(*scenes.city(100_000))])
    print(*(f"\nPan in {style}: {pan_time(city, style):.1f} ms" for style in ("flat", "soft")))
    for name, shape in (
        ("1M bricks", lambda: iso.Brick(*scenes.city(1_000_000))),
        ("8M voxels", lambda: iso.Voxels(*scenes.terrain())),
    ):
        opening, seconds = flight(iso.Scene([shape()]))
        frames = seconds * 1000
        median, slow = np.percentile(frames, [50, 99])
        print(
            f"{name}: opened in {opening:.1f} s, {len(frames)} frames in {seconds.sum():.1f} s, "
            f"median {median:.1f} ms, "
            f"99th percentile {slow:.1f} ms, slowest {frames.max():.0f} ms, "
            f"{(frames < SMOOTH_MS).mean():.1%} under {SMOOTH_MS} ms"
        )


if __name__ == "__main__":
    main()
