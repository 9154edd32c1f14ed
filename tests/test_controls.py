"""The viewer's keys and mouse, with no window and no GL."""

import numpy as np
import pytest
from tiled_files import GREEN, block

import isogl as iso
from isogl.viewer.camera import Camera
from isogl.viewer.events import Button, Key, Move, Scroll, to_framebuffer
from isogl.viewer.hud import SWITCHES, Hud
from isogl.viewer.opening import open_view
from isogl.viewer.user import Callbacks, User

SIZE, CENTRE = (400, 300), (200, 150)
START = iso.Projection((200, 100), 32, 16, 16)


def yard():
    return iso.Scene([iso.Brick((0, 0, 0), (8, 8, 1), "seagreen"), iso.Cube((2, 2, 1), 3, "red")])


class Desk:
    def __init__(self, scene=None, on_key=None):
        self.clicks, self.hovers = [], []
        self.camera, self.hud = Camera(scene or yard(), SIZE, START), Hud(lambda _: None)
        callbacks = Callbacks(self.clicks.append, None, self.hovers.append, on_key)
        self.user = User(self.camera, self.hud, callbacks)
        self.wait = self.user.controls.advance

    @property
    def view(self):
        return self.camera.projection

    def send(self, *events):
        return [self.user.handle(event) for event in events]

    def tap(self, *names, modifiers=frozenset()):
        for name in names:
            self.send(Key(name, True, modifiers), Key(name, False, modifiers))
            self.wait(1)

    def drag(self, *points, button="left"):
        self.send(Button(button, True, points[0]), *map(Move, points[1:]))
        self.send(Button(button, False, points[-1]))

    def hover(self, point):
        self.send(Move(point))
        self.user.hover()


@pytest.fixture
def desk():
    return Desk()


@pytest.mark.parametrize(
    ("keys", "shift"),
    [
        (["w"], (0, 350)),
        (["up"], (0, 350)),
        (["a"], (350, 0)),
        (["left"], (350, 0)),
        (["s"], (0, -350)),
        (["down"], (0, -350)),
        (["d"], (-350, 0)),
        (["right"], (-350, 0)),
        (["w", "up"], (0, 350)),
        (["w", "s"], (0, 0)),
        (["w", "a"], (247, 247)),
    ],
)
@pytest.mark.parametrize("frames", [1, 7, 500])
def test_held_keys_pan_by_time_and_not_by_frames(desk, keys, shift, frames):
    desk.send(*(Key(name, True) for name in keys))
    for _ in range(frames):
        desk.wait(0.5 / frames)
    desk.send(*(Key(name, False) for name in keys))
    desk.wait(1)
    assert desk.view == START.panned(*shift)
    assert not desk.user.controls.is_moving


def test_shift_is_faster_and_a_tap_between_two_frames_still_moves(desk):
    desk.tap("a")
    assert desk.view == START.panned(42, 0)
    desk.tap("d", modifiers=frozenset({"shift"}))
    assert desk.view == START.panned(42 - 126, 0)


def test_shortcuts_of_other_programs_do_nothing(desk):
    desk.tap("w", "e", "g", modifiers=frozenset({"ctrl"}))
    assert (desk.view, desk.hud.switches) == (START, frozenset())


@pytest.mark.parametrize("button", ["left", "middle"])
def test_a_drag_keeps_the_ground_under_the_cursor_and_is_no_click(desk, button):
    ground = START.unproject((100, 80))
    desk.drag((100, 80), (101, 80), (130.4, 60.3), (170, 95), button=button)
    assert desk.view.project(ground).tolist() == [170, 95]
    desk.drag((170, 95), (250, 95), (170, 95), button=button)
    assert desk.view.project(ground).tolist() == [170, 95]
    assert desk.clicks == []


def test_a_click_with_a_slip_of_the_hand_selects(desk):
    desk.drag((200, 90), (202, 91))
    (hit,) = desk.clicks
    assert (hit.id, hit.normal, desk.hud.selected, desk.view) == (1, (0, 0, 1), hit, START)
    desk.drag((5, 5), button="right")
    assert (desk.clicks[1], desk.hud.selected, desk.user.button) == (None, None, "right")


@pytest.mark.parametrize("notches", [1, -3, 0.17])
def test_the_wheel_zooms_about_the_cursor_all_the_way(desk, notches):
    ground = START.unproject((310, 40))
    desk.send(Scroll(notches, (310, 40)))
    for _ in range(10):
        desk.wait(0.03)
        assert np.allclose(desk.view.project(ground), (310, 40))
    assert desk.view.tile_w == pytest.approx(32 * 2 ** (notches / 4))
    desk.send(Scroll(-notches, (310, 40)))
    desk.wait(1)
    assert desk.view.lens == pytest.approx(START.lens)


@pytest.mark.parametrize(("notches", "tile_w"), [(16, 4096), (-16, 11)])
def test_zoom_has_ends(desk, notches, tile_w):
    desk.send(*[Scroll(notches, CENTRE)] * 100)
    desk.wait(1)
    assert desk.view.tile_w == tile_w


def test_a_quarter_turn_eases_and_the_other_key_undoes_it(desk):
    desk.send(Key("e", True))
    yaws = [0]
    for _ in range(4):
        desk.wait(0.1)
        yaws.append(desk.view.yaw)
    assert yaws[-1] == 90
    assert (np.diff(yaws, 2) < 0).all()
    desk.tap("q")
    assert desk.view == START


def test_quick_turns_add_up(desk):
    desk.send(Key("q", True))
    desk.wait(0.05)
    desk.tap("q")
    assert desk.view.yaw == 180


def test_a_right_drag_turns_about_the_point_in_view(desk):
    desk.camera.pan(40, 10)
    pivot = desk.camera.scene.pick(CENTRE, desk.view).point
    desk.drag((300, 20), (260, 20), (200, 50), button="right")
    assert desk.view.yaw == pytest.approx(30)
    assert np.abs(desk.view.project(pivot) - CENTRE).max() <= 0.5
    desk.tap("e")
    assert desk.view.yaw == 90


def test_fit_lasts_through_a_resize_until_the_user_moves(desk):
    bounds = desk.camera.scene.bounds
    desk.tap("f")
    assert desk.view == START.fit(bounds, SIZE)
    desk.camera.resize((800, 600))
    assert desk.view == START.fit(bounds, (800, 600))
    desk.camera.pan(5, 5)
    middle = desk.view.unproject((400, 300))
    desk.camera.resize(SIZE)
    assert np.allclose(desk.view.project(middle), CENTRE)


def test_a_glide_with_no_zoom_or_turn_goes_by_whole_pixels(desk):
    desk.tap("f")
    fitted = desk.view
    desk.camera.pan(101, 37)
    desk.send(Key("f", True))
    desk.wait(0.1)
    assert desk.view == fitted.panned(38, 14)


def test_the_key_for_exact_pixels(desk):
    desk.camera.jump(iso.Projection((200.3, 100.6), 37.1, 20, 18.3, yaw=80))
    desk.tap("1")
    assert desk.view.lens == (36, 18, 18, 90, None)
    assert all(place == round(place) for place in desk.view.origin)


def test_the_cut_goes_level_by_level_and_picks_follow(desk):
    cuts = []
    for key in ["page_down"] * 4 + ["page_up"] * 4:
        desk.tap(key)
        cuts.append(desk.view.cut)
    assert cuts == [3, 2, 1, 1, 2, 3, None, None]
    desk.tap("page_down", "page_down")
    desk.drag(tuple(START.project((3.5, 3.5, 2))))
    assert (desk.clicks[0].point[2], desk.clicks[0].normal) == (2, (0, 0, 1))


def test_hover_reports_each_change_once(desk):
    for point in [(200, 90), (201, 90), (200, 190), (5, 5), (6, 5), (200, 90), None]:
        desk.hover(point)
    assert [hit and hit.id for hit in desk.hovers] == [1, 0, None, 1, None]


def test_hover_follows_an_edit_under_a_still_cursor(desk):
    desk.hover((200, 90))
    desk.camera.scene.remove(1)
    desk.user.hover()
    assert [hit.id for hit in desk.hovers] == [1, 0]


def test_overlays_start_off_and_toggle(desk):
    assert not desk.hud.switches
    desk.tap(*"gmlih")
    assert desk.hud.switches == set(SWITCHES)
    desk.tap(*"gmlih")
    assert not desk.hud.switches


def test_on_key_can_take_a_key_from_the_viewer():
    desk = Desk(on_key=lambda name: name == "w")
    desk.send(Key("w", True), Key("a", True))
    desk.wait(0.1)
    assert desk.view == START.panned(70, 0)
    assert desk.user.controls.keys == {"w", "a"}


def test_a_map_says_that_it_cannot_be_turned():
    desk, said = Desk(iso.Scene([iso.TileMap([[1, 1]], [block(GREEN)])])), []
    desk.hud.say = said.append
    desk.tap("e")
    desk.drag((10, 10), (90, 10), button="right")
    assert desk.view == START
    assert set(said) == {"A tile map is painted for one side and cannot be turned"}


def test_a_window_opens_on_the_view_that_is_told_or_saved_or_fits(desk):
    camera, saved = desk.camera, iso.Projection((7, 9), yaw=90)
    open_view(camera)
    assert desk.view == iso.Projection().fit(camera.scene.bounds, SIZE)
    camera.scene.projection = saved
    open_view(camera)
    assert desk.view == saved
    open_view(camera, START)
    assert desk.view == START


def test_a_cursor_is_scaled_to_the_framebuffer():
    assert to_framebuffer((100, 75), (400, 300), (800, 600)) == (200, 150)
    assert to_framebuffer((100, 75), (0, 0), (0, 0)) == (0, 0)
