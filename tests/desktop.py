"""A private X server, and a user at it. Import `display` and `drive` for the fixtures."""

import math
import os
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import ImageGrab

import isogl as iso
from isogl.viewer import hud
from isogl.viewer.display import opaque

SCREEN = (1280, 800)
PATIENCE = 60
"""Seconds after which a test gives up on something that should take a moment."""


@pytest.fixture(scope="session")
def display():
    """Starts Xvfb, with no window manager, and points DISPLAY at it. Gives its name."""
    screen = "{}x{}x24".format(*SCREEN)
    # Without -r, a key would repeat whenever a busy machine is late to release it.
    command = f"Xvfb -displayfd 1 -screen 0 {screen} -r -noreset -nolisten tcp".split()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            name = f":{int(server.stdout.readline())}"
            patch.setenv("DISPLAY", name)
            patch.setenv("XDG_SESSION_TYPE", "x11")
            patch.delenv("WAYLAND_DISPLAY", raising=False)
            yield name
        finally:
            server.terminate()


def xdotool(*words):
    done = subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, timeout=60)
    return done.stdout.strip()


def wait_for(condition, meanwhile=lambda: time.sleep(0.02)):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        meanwhile()
    return value


def park_cursor():
    xdotool("mousemove", SCREEN[0] - 1, SCREEN[1] - 1)


def find_window():
    """The id of the one isogl window, once it is there. It gets the keyboard."""
    window = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "isogl"))
    xdotool("windowfocus", "--sync", window)
    return window


def grab(size):
    """The (h, w, 3) pixels at the top left of the screen, where windows open."""
    return np.array(ImageGrab.grab((0, 0, *size), xdisplay=os.environ["DISPLAY"]))[..., :3]


def offscreen(scene, size, projection, style=None):
    """What a window should show."""
    return iso.render(scene, size, projection, opaque(style or iso.Style()))[..., :3]


class Driver:
    """Works a Viewer of this process through the X server."""

    def __init__(self, viewer):
        self.viewer, self.window = viewer, find_window()
        self.settle()

    def do(self, *words):
        """Run xdotool, then step until the picture is sharp."""
        xdotool(*words)
        self.settle()

    def until(self, condition):
        return wait_for(condition, self.viewer.step)

    def settle(self):
        for _ in range(3):
            self.viewer.step()
        wait_for(lambda: not self.viewer.step() or self.viewer.is_sharp, lambda: None)

    def pixels(self):
        return grab(self.viewer.size)

    def exact(self):
        viewer = self.viewer
        return offscreen(viewer.scene, viewer.size, viewer.projection, viewer.style)

    def overlaid(self):
        """Which pixels of the window are not those of the offscreen picture."""
        return (self.pixels() != self.exact()).any(2)


@pytest.fixture
def drive(display, tmp_path, monkeypatch):
    """Opens a Viewer, in an empty folder, and gives its Driver."""

    def start(scene, projection=None, size=(400, 300), **keywords):
        return Driver(stack.enter_context(iso.Viewer(scene, projection, size, **keywords)))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hud, "_NOTICE_SECONDS", math.inf)  # however late a test looks for one
    park_cursor()
    with ExitStack() as stack:
        yield start
