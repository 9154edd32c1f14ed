"""`isogl view` and `show` as whole programs."""

# ruff: noqa: F811 - fixtures are imported

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from desktop import (  # noqa: F401
    PATIENCE,
    display,
    find_window,
    grab,
    offscreen,
    park_cursor,
    wait_for,
    xdotool,
)

import isogl as iso
from isogl.scene import framing
from isogl.viewer.cards import ACCENT

SIZE = (480, 320)


@contextmanager
def python(*words, **keywords):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *map(str, words)], **pipes, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


def view(path, **keywords):
    return python("-m", "isogl", "view", path, "--size", "{}x{}".format(*SIZE), **keywords)


def ending(process):
    _, errors = process.communicate(timeout=PATIENCE)
    return process.returncode, errors


def wait_for_picture(scene, projection):
    wanted = offscreen(scene, SIZE, projection)
    wait_for(lambda: np.array_equal(grab(SIZE), wanted))


@pytest.fixture
def cube(tmp_path):
    np.save(tmp_path / "cube.npy", np.ones((2, 2, 2), bool))
    return tmp_path / "cube.npy"


def test_a_real_model_pans_zooms_and_picks(display, shared):
    path = shared / "corpus/vox/scene_park2.vox"
    park_cursor()
    with view(path) as process:
        scene = iso.load(path)
        fitted = framing.fit(scene, SIZE, iso.Projection(), 0)
        assert xdotool("getwindowname", find_window()) == "scene_park2.vox - isogl"
        wait_for_picture(scene, fitted)
        xdotool("mousemove", 200, 150, "mousedown", 1, "mousemove", 240, 170, "mouseup", 1)
        xdotool("click", "--repeat", 8, "--delay", 1, 4)
        park_cursor()
        wait_for_picture(scene, fitted.panned(40, 20).zoomed(4, (240, 170)))
        xdotool("mousemove", 240, 170, "click", 1)
        wait_for(lambda: (grab(SIZE) == ACCENT[:3]).all(2).any())
        xdotool("key", "Escape")
        assert ending(process) == (0, "")


def test_ctrl_c_ends_an_idle_window(display, cube):
    park_cursor()
    # A shell that runs the tests in the background has them ignore the signal.
    with view(cube, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        scene = iso.load(cube)
        wait_for_picture(scene, iso.Projection().fit(scene.bounds, SIZE))
        process.send_signal(signal.SIGINT)
        assert ending(process) == (130, "isogl: interrupted\n")


def test_a_second_show_follows_the_first(display):
    script = """
import isogl as iso
for _ in range(2):
    said = []
    iso.show(iso.Scene(), on_frame=lambda _: said or said.append(print("open", flush=True)))
print(iso.render(iso.Scene([iso.Cube((0, 0, 0), 1, "red")]), (64, 64))[20, 32])
"""
    with python("-c", script) as process:
        for _ in range(2):
            assert process.stdout.readline() == "open\n"
            find_window()
            xdotool("key", "Escape")
        assert process.communicate(timeout=PATIENCE) == ("[255   0   0 255]\n", "")


def test_with_no_display_the_message_points_to_render(cube):
    blind = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    with view(cube, env=blind) as process:
        status, errors = ending(process)
    assert (status, errors.count("\n")) == (1, 1)
    assert "no display" in errors and "isogl render" in errors
