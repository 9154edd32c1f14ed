"""A real window on a private X server, worked with xdotool and checked by screenshots."""

# ruff: noqa: F811 - fixtures are imported

import gc
import os
import runpy
import shlex
import threading
import weakref
from pathlib import Path

import glfw
import numpy as np
import pytest
from desktop import Driver, display, drive, offscreen, wait_for, xdotool  # noqa: F401
from PIL import Image
from tiled_files import BLUE, RED, block

import isogl as iso
from isogl.cli import main
from isogl.gl.canvas import Canvas
from isogl.viewer import cards, document, picture
from isogl.viewer.display import BACKGROUND
from isogl.viewer.workload import Pace

VIEW = iso.Projection((200, 100), 32, 16, 16)
EXAMPLES = Path(__file__).parents[1] / "examples"


def yard(color="red"):
    return iso.Scene(
        [
            iso.Brick((0, 0, 0), (8, 8, 1), "seagreen"),
            iso.Cube((2, 2, 1), 3, color),
            iso.Pyramid((6, 0, 1), (2, 2, 2), "#4080ff90"),
        ]
    )


def has_color(pixels, color):
    return (pixels == color[:3]).all(2).any()


@pytest.fixture
def slow_driver(monkeypatch):
    """Nothing counts as quick to draw, so that every picture comes by drafts and slices."""
    monkeypatch.setattr(Pace, "can_paint", lambda *given: given[-1] == np.inf)


@pytest.mark.parametrize("is_slow", [False, True])
def test_the_picture_at_rest_equals_the_offscreen_one_after_every_move(drive, request, is_slow):
    if is_slow:
        request.getfixturevalue("slow_driver")
    user = drive(yard(), VIEW)
    viewer, views = user.viewer, {VIEW}
    assert not user.overlaid().any()
    for move in (
        "mousedown 1 mousemove 90 70 mouseup 1",
        "click 4 click 4",
        "key e",
        "mousedown 3 mousemove 200 70 mouseup 3",
        "key a key Down",
        "key 1",
        "key f",
    ):
        user.do("mousemove", 150, 120, *move.split(), "mousemove", 900, 700)
        assert viewer.projection not in views, move
        assert not user.overlaid().any(), move
        views.add(viewer.projection)


def test_a_draft_resembles_the_picture_that_it_stands_for(drive, slow_driver, monkeypatch):
    user = drive(yard(), VIEW)
    monkeypatch.setattr(picture, "_SETTLING", np.inf)
    user.viewer.projection = VIEW.zoomed(1.5, (200, 150))
    user.viewer.step()
    assert not user.viewer.is_sharp
    wait_for(lambda: 0 < user.overlaid().mean() < 0.03)
    assert np.array_equal(user.viewer.read()[..., :3], user.exact())


@pytest.mark.parametrize("style", ["flat", "soft"])
def test_edits_and_pans_in_the_middle_of_sharpening_leave_nothing_stale(drive, slow_driver, style):
    user, random = drive(yard(), VIEW, style=style), np.random.default_rng(2)
    viewer = user.viewer
    for number in range(24):
        if number % 8 == 0:
            viewer.projection = viewer.projection.zoomed(1.1, (200, 150))
        viewer.projection = viewer.projection.panned(*random.integers(-40, 41, 2) * (number % 2))
        if number % 3 == 0:
            viewer.scene.update(1, pos=random.integers(1, 5, 3))
        viewer.step()
    user.settle()
    assert not user.overlaid().any()


def test_read_is_exact_before_any_frame(display, slow_driver):
    with iso.Viewer(yard(), VIEW, (400, 300)) as viewer:
        assert np.array_equal(viewer.read()[..., :3], offscreen(yard(), (400, 300), VIEW))


def test_an_idle_window_draws_nothing(drive, monkeypatch):
    user, swaps = drive(yard(), VIEW), []
    user.do("mousemove", 200, 90, "key", "g", "i")
    monkeypatch.setattr(glfw, "swap_buffers", swaps.append)
    for _ in range(20):
        user.viewer.step()
    assert not swaps
    user.do("key", "g")
    assert swaps


def test_callbacks_get_hits_keys_and_times(drive):
    clicks, hovers, keys, times = [], [], [], []
    user = drive(
        yard(),
        VIEW,
        on_click=clicks.append,
        on_hover=hovers.append,
        on_key=keys.append,
        on_frame=times.append,
    )
    user.do("mousemove", 200, 90, "click", 1, "key", "space", "x")
    user.do("mousemove", 5, 5, "click", 1)
    user.do("mousedown", 1, "mousemove", 25, 15, "mouseup", 1)
    assert clicks == hovers == [user.viewer.scene.pick((200.5, 90.5), VIEW), None]
    assert (clicks[0].id, keys) == (1, ["space", "x"])
    assert min(times) > 0
    assert user.viewer.projection == VIEW.panned(20, 10)


def test_a_hidpi_cursor_picks_the_pixel_under_it(drive, monkeypatch):
    clicks = []
    user = drive(yard(), VIEW, size=(800, 600), on_click=clicks.append)
    monkeypatch.setattr(glfw, "get_window_size", lambda _: (400, 300))
    user.do("mousemove", 100, 75, "click", 1)
    assert np.allclose(VIEW.project(clicks[0].point), (200.5, 150.5), atol=0.01)


def test_hover_and_selection_are_outlines_and_faces_keep_their_colours(drive):
    user = drive(yard(), VIEW)
    left_edge, face, status_line = np.s_[95:130, 152], np.s_[80:100, 190:210], np.s_[275, 20:100]
    user.do("mousemove", 200, 90)
    changed = user.overlaid()
    assert changed[left_edge].all() and changed[status_line].all() and not changed[face].any()
    assert not has_color(user.pixels(), cards.ACCENT)
    user.do("click", 1, "mousemove", 900, 700)
    assert (user.pixels()[left_edge] == cards.ACCENT[:3]).all()
    assert not user.overlaid()[face].any()
    user.do("mousemove", 5, 5, "click", 1)
    assert not user.overlaid().any()


@pytest.mark.parametrize("size", [(400, 300), (1000, 700)])
def test_each_overlay_comes_in_its_place_and_goes(drive, size):
    user = drive(np.arange(30.0).reshape(5, 6), size=size)
    width, height = size
    for key, place in {
        "g": (height - 80, width - 30),
        "m": (30, width - 30),
        "i": (20, 30),
        "l": (height // 2, 20),
        "h": (height // 2, width // 2),
    }.items():
        user.do("key", key)
        user.until(lambda place=place: user.overlaid()[place[0], place[1] - 20 :].any())
        user.do("key", key)
        assert not user.overlaid().any(), key


def test_overlays_do_not_break_a_tiny_window(drive):
    user = drive(np.arange(30.0).reshape(5, 6), size=(9, 7))
    user.do("mousemove", 4, 3, "click", 1, "key", *"gmilhe")
    assert user.overlaid().any()


def test_a_click_on_the_minimap_goes_there(drive):
    clicks = []
    user = drive(yard(), VIEW.zoomed(4), on_click=clicks.append)
    user.do("key", "m")
    red = user.until(
        lambda: np.argwhere((user.pixels() == (255, 0, 0)).all(2)[:100, 250:]).tolist()
    )
    y, x = np.mean(red, 0).round().astype(int)
    user.do("mousemove", 250 + x, y, "click", 1)
    assert np.abs(user.viewer.projection.project((3.5, 3.5, 4)) - (200, 150)).max() < 20
    assert not clicks


def test_the_minimap_follows_a_scene_that_changes_in_every_frame(drive):
    scene, colors = yard(), ["red"]
    user = drive(scene, VIEW.panned(-900, 0), on_frame=lambda _: scene.update(1, color=colors[-1]))
    user.do("key", "m")
    user.until(lambda: has_color(user.pixels(), RED))
    colors.append("blue")
    user.until(lambda: has_color(user.pixels(), BLUE))


def test_keys_cut_and_cycle_the_styles(drive):
    user = drive(yard(), VIEW)
    user.do("key", "Next", "Next")
    assert user.viewer.projection == VIEW.replace(cut=2)
    for name in ("outline", "soft", "flat"):
        user.do("key", "t")
        assert user.viewer.style == iso.Style.preset(name)
        assert not user.overlaid()[:215].any()
        assert user.overlaid()[215:].any()


def test_a_screenshot_never_replaces_a_file(drive):
    Path("isogl-001.png").write_text("precious")
    user = drive(yard(), VIEW)
    user.do("key", "g", "p", "p")
    assert Path("isogl-001.png").read_text() == "precious"
    for name in ("isogl-002.png", "isogl-003.png"):
        assert np.array_equal(np.array(Image.open(name).convert("RGB")), user.exact())


def test_the_printed_command_draws_this_very_view(drive, capsys):
    np.save("it's a $b.npy", np.random.default_rng(0).random((6, 5, 4)))
    user = drive("it's a $b.npy", load_options={"threshold": 0.5})
    user.do(*["mousemove", 90, 70, "click", 4, "mousedown", 3, "mousemove", 130, 70, "mouseup", 3])
    user.do("key", "Next", "t", "c")
    program, *words = shlex.split(capsys.readouterr().out)
    assert (program, main(words)) == ("isogl", 0)
    assert np.array_equal(np.array(Image.open("it's a $b-001.png").convert("RGB")), user.exact())


def test_a_saved_file_reloads_and_a_broken_one_leaves_the_scene_and_a_message(drive):
    path = Path("yard.json")
    yard().save(path)
    user = drive(path)
    assert xdotool("getwindowname", user.window) == "yard.json - isogl"
    user.do("key", "a")
    viewer, view = user.viewer, user.viewer.projection
    yard("blue").save("next.json")
    text, wanted = Path("next.json").read_text(), offscreen(yard("blue"), viewer.size, view)
    path.write_text(text[: len(text) // 2])
    user.until(lambda: has_color(user.pixels(), cards.ALARM))
    assert np.array_equal(user.pixels()[:150], offscreen(yard(), viewer.size, view)[:150])
    path.write_text(text)
    user.until(lambda: np.array_equal(user.pixels(), wanted))
    assert viewer.projection == view


def test_a_dropped_file_opens_if_it_can(drive, monkeypatch):
    # xdotool cannot drag from another program, so the test calls what glfw would.
    listeners = []
    monkeypatch.setattr(glfw, "set_drop_callback", lambda _, listener: listeners.append(listener))
    user = drive(scene := yard(), VIEW)
    listeners[0](None, ["absent.vox"])
    user.until(lambda: has_color(user.pixels(), cards.ALARM))
    assert user.viewer.scene is scene
    np.save("café.npy", np.ones((40, 40, 3), bool))
    listeners[0](None, ["café.npy"])
    user.until(lambda: user.viewer.scene is not scene)
    assert xdotool("getwindowname", user.window) == "café.npy - isogl"
    assert user.viewer.projection == iso.Projection().fit(user.viewer.scene.bounds, (400, 300))


def test_a_slow_load_shows_progress_while_the_window_goes_on(drive, monkeypatch):
    yard().save("yard.json")
    user, go_on = drive("yard.json"), threading.Event()
    monkeypatch.setattr(document, "load", lambda _: go_on.wait() and yard("blue"))
    os.utime("yard.json", (1, 1))
    user.until(lambda: has_color(user.pixels(), cards.ACCENT))
    go_on.set()
    user.until(lambda: has_color(user.pixels(), BLUE) and not user.overlaid().any())


def test_a_broken_first_file_is_an_error(drive):
    Path("bad.vox").write_bytes(b"VOX ")
    with pytest.raises(iso.IsoglError, match=r"bad\.vox"):
        drive("bad.vox")


@pytest.mark.parametrize("is_slow", [False, True])
def test_animated_tiles_play_while_the_camera_moves(drive, request, is_slow):
    if is_slow:
        request.getfixturevalue("slow_driver")
    art = [iso.Tile(block(RED), frames=((1, 0.13), (2, 0.13))), block(BLUE)]
    user = drive(iso.Scene([iso.TileMap([[1]], art)]), VIEW.panned(0, 40))
    for color in (BLUE, RED, BLUE):

        def sway(color=color):
            view = user.viewer.projection
            user.viewer.projection = view.panned(1 if view.origin[0] == 200 else -1, 0)
            return has_color(user.pixels(), color)

        user.until(sway)


def test_resizing_and_minimising(drive, monkeypatch):
    user = drive(yard())
    viewer = user.viewer
    for size in ((641, 483), (150, 400)):
        user.do("windowsize", "--sync", user.window, *size)
        assert viewer.size == size
        assert viewer.projection == iso.Projection().fit(viewer.scene.bounds, size)
        assert not user.overlaid().any()
    with monkeypatch.context() as patch:
        patch.setattr(glfw, "get_framebuffer_size", lambda _: (0, 0))
        viewer.scene.update(1, color="blue")
        assert viewer.step()
        assert viewer.read().shape == (400, 150, 4)
    user.do("windowunmap", "--sync", user.window, "windowmap", "--sync", user.window)
    assert not user.overlaid().any()


@pytest.mark.parametrize("name", ["on_click", "on_hover", "on_key", "on_frame"])
@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit])
def test_an_exception_in_a_callback_closes_the_window_and_reaches_the_caller(drive, name, error):
    def fail(_):
        if is_armed:
            raise error

    is_armed = False
    viewer = drive(yard(), VIEW, **{name: fail}).viewer
    xdotool("mousemove", 200, 90, "click", 1, "key", "x")
    is_armed = True
    with pytest.raises(error):
        wait_for(lambda: not viewer.step())
    assert not viewer.step()
    wait_for(lambda: not xdotool("search", "--name", "isogl"))


def test_offscreen_before_during_and_after_two_windows_in_turn(drive):
    scene, pictures = yard(), []
    with iso.Renderer((400, 300), iso.Style(background=BACKGROUND)) as renderer:
        wanted = renderer.render(scene, VIEW)
        for _ in range(2):
            user = drive(
                scene, VIEW, on_key=lambda _: pictures.append(renderer.render(yard(), VIEW))
            )
            user.do("key", "x")
            assert np.array_equal(user.pixels(), wanted[..., :3])
            user.do("key", "Escape")
            assert not user.viewer.step()
        pictures.append(renderer.render(yard(), VIEW))
    assert np.array_equal(pictures, [wanted] * 5)


def test_two_windows_at_once_and_a_closed_one_lets_its_scene_go(drive):
    user = drive(yard(), VIEW)
    with iso.Viewer(yard("blue"), VIEW, (200, 100)) as other:
        other.step()
        assert np.array_equal(other.read()[..., :3], offscreen(other.scene, (200, 100), VIEW))
        scene = weakref.ref(other.scene)
    with pytest.raises(iso.IsoglError, match="closed"):
        other.read()
    del other
    gc.collect()
    assert scene() is None
    user.viewer.scene.update(1, color="gold")
    user.until(lambda: not user.overlaid().any())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"on_click": 3}, "on_click must be a function"),
        ({"size": (0, 5)}, "size"),
        ({"size": (90_000, 5)}, "at most 16,000"),
        ({"style": "shiny"}, "unknown style"),
        ({"projection": (1, 2)}, "must be a Projection"),
    ],
)
def test_bad_arguments_are_named(display, keywords, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.show(yard(), **keywords)


def test_the_block_editor_places_and_removes(drive):
    editor = runpy.run_path(str(EXAMPLES / "block_editor.py"))["Editor"]()
    with editor.viewer as viewer:
        user, (x, y) = Driver(viewer), viewer.projection.project((3.5, 12.5, 1)).astype(int)
        user.do("mousemove", x, y - 4, "key", "space", "click", 1)
        assert viewer.scene[0].grid[3, 12, :3].tolist() == [1, 3, 0]
        user.do("click", 3)
        assert viewer.scene[0].grid[3, 12, :3].tolist() == [1, 0, 0]


def test_a_lit_pan_is_painted_before_it_shows(drive, monkeypatch):
    user = drive(yard(), VIEW, style="outline")
    viewer, areas, paint = user.viewer, [], Canvas.paint
    monkeypatch.setattr(viewer._window, "frame_seconds", 0.5)
    viewer.projection = VIEW.panned(-1, 0)
    user.settle()
    viewer.projection = VIEW.panned(-2, 0)
    viewer.step()
    monkeypatch.setattr(Canvas, "paint", lambda *a: (areas.append(a[1]), paint(*a)))
    monkeypatch.setattr(viewer._window, "frame_seconds", 0)
    viewer.projection = VIEW.panned(-150, 0)
    viewer.step()
    assert viewer.is_sharp and areas == []
    assert not user.overlaid().any()
