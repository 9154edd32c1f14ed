"""The parts of the viewer that need no window."""

import shlex
import time
from pathlib import Path

import numpy as np
import pytest
from desktop import wait_for
from tiled_files import BLUE, GREEN, RED, block, json_layer, tmj

import isogl as iso
from isogl.gl.tiles import TILE
from isogl.viewer import ground, sharing
from isogl.viewer.hud import Hud
from isogl.viewer.inspection import facts, outline
from isogl.viewer.overlay import Panel
from isogl.viewer.source import Source
from isogl.viewer.tile_clock import TileClock
from isogl.viewer.workload import Pace

VIEW = iso.Projection((100, 100))
FLOOR = [(1, 0, 0), (2, 0, 0), (2, 1, 0), (1, 1, 0)]
BLOCK = [(x, y, 1) for x, y, _ in FLOOR] + FLOOR[1:]


def outlined(shape, point, view=VIEW):
    scene = iso.Scene([shape])
    segments = outline(scene, scene.pick(view.project(point), view), view.view)
    return {*map(tuple, segments.reshape(-1, 2).round(6).tolist())}


def on_screen(points):
    return {*map(tuple, VIEW.project(points).tolist())}


@pytest.mark.parametrize(
    ("shape", "height", "corners"),
    [
        (iso.Cube([(5, 0, 0), (1, 0, 0)], 1, "red"), 1, BLOCK),
        (iso.Voxels(np.ones((3, 2, 1), bool)), 1, BLOCK),
        (iso.Instances(iso.Cube((0, 0, 0), 1, "red"), [iso.Basis().moved((1, 0, 0))]), 1, BLOCK),
        (iso.Pyramid((1, 0, 0), (1, 1, 1), "red"), 0.5, [(1.5, 0.5, 1), *FLOOR[1:]]),
        (iso.TileMap([[1, 1], [1, 1]], [block(GREEN)]), 0, FLOOR),
        (iso.TileMap([[0, 1]], [block(GREEN, rise=32)]), 1, BLOCK),
    ],
    ids=["solid", "voxel", "instance", "pyramid", "floor tile", "standing tile"],
)
def test_an_outline_joins_the_corners_of_what_was_hit(shape, height, corners):
    assert outlined(shape, (1.5, 0.5, height)) == on_screen(corners)


def test_an_outline_stops_at_the_cut():
    tower = iso.Brick((1, 0, 0), (1, 1, 5), "red")
    assert outlined(tower, (1.5, 0.5, 1), VIEW.replace(cut=1)) == on_screen(BLOCK)


@pytest.mark.parametrize(
    ("shape", "field"),
    [(iso.Voxels(np.ones((2, 2, 1), bool)), "grid"), (iso.TileMap([[1]], [block(RED)]), "tiles")],
)
def test_what_has_gone_has_no_outline(shape, field):
    scene = iso.Scene([shape])
    hit = scene.pick(VIEW.project((0.5, 0.5, 0)), VIEW)
    scene.update(0, hit.index, **{field: 0})
    assert not len(outline(scene, hit, VIEW.view))
    scene.remove(0)
    assert not len(outline(scene, hit, VIEW.view))


def test_the_status_line_gives_cell_face_index_and_value():
    scene = iso.Scene([iso.Voxels(np.full((2, 1, 1), 2), ["red"] * 3, pos=(3, 0, 0))])
    hit = scene.pick(VIEW.project((5, 0.5, 0.5)), VIEW)
    wanted = {"Voxels": "#0", "cell": "4, 0, 0", "face": "+x", "index": "1, 0, 0", "value": "2"}
    assert dict(facts(scene, hit)) == wanted


def blinking(tiles, *periods):
    art = [iso.Tile(block(RED), frames=((1, period), (2, period))) for period in periods]
    return iso.TileMap(tiles, [art[0], block(BLUE), *art[1:]])


def test_the_clock_touches_a_map_only_when_its_picture_changes():
    scene, times = iso.Scene([blinking([[1]], 1)]), []
    clock = TileClock(scene)
    for seconds in (0.75, 0.5, 0.5, 0.5):
        clock.advance(seconds)
        times.append(scene[0].time)
    assert times == [0, 1.25, 1.25, 2.25]
    scene.update(0, time=7)
    clock.advance(1)
    assert (scene[0].time, clock.is_running) == (7, False)


def test_the_clock_finds_maps_and_tiles_that_come_later():
    scene = iso.Scene()
    clock = TileClock(scene)
    scene.add(blinking([[2]], 1))
    clock.advance(0.5)
    assert not clock.is_running
    scene.update(0, (0, 0), tiles=1)
    clock.advance(1)
    assert scene[0].time == 1.5


def test_rhythms_that_hardly_ever_come_round_together_still_play():
    scene = iso.Scene([blinking([[1, 3, 4, 5]], 0.997, 0.991, 0.983, 0.977)])
    with pytest.raises(iso.IsoglError):
        scene[0].frame_times()
    TileClock(scene).advance(1)
    assert scene[0].time == 1


def test_slices_start_in_the_middle_and_cover_all_that_is_wanted():
    wanted = np.random.default_rng(1).random((21, 31)) < 0.7
    wanted[10, 15] = True
    left, times, pace = wanted.copy(), np.zeros(wanted.shape, int), Pace()

    def paint(rect):
        times[rect.top // TILE : rect.bottom // TILE, rect.left // TILE : rect.right // TILE] += 1

    pace.paint_until(0, left, np.full(wanted.shape, 1e-3), paint)
    assert times[10, 15] and times.sum() < 10
    while left.any():
        pace.paint_until(0, left, np.full(wanted.shape, 1e-3), paint)
    assert times[wanted].all()


def test_a_command_is_quoted_for_the_shell():
    path = Path("/data/it's a $HOME; file.npy")
    command = sharing.render_command(path, {"threshold": 0.5}, (8, 6), VIEW, iso.Style())
    words = shlex.split(command)
    assert words[:3] == ["isogl", "render", str(path)]
    assert "--threshold=0.5" in words


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"labels": True, "range": [1, 2.5]}, "--labels --range=1,2.5 "),
        ({"hidden": "roofs"}, "--hidden=roofs "),
        ({"hidden": ["walls, east"]}, "iso.export("),
        ({"labels": False}, "iso.export("),
        ({"colors": np.zeros((2, 2, 3))}, "iso.export("),
    ],
)
def test_an_option_is_a_flag_only_if_that_gives_the_same_value(options, part):
    assert part in sharing.render_command(Path("a.npy"), options, (8, 6), VIEW, iso.Style())


def opened(path):
    source = Source(path, {})
    wait_for(source.poll)
    return source


def test_the_options_of_a_command_hold_the_moment_of_animated_tiles(tmp_path):
    frames = [{"tileid": number, "duration": 100} for number in range(3)]
    path = tmj(tmp_path, [json_layer()], {"tiles": [{"id": 0, "animation": frames}]}, "map.json")
    source = opened(path)
    source.loaded.clock.advance(0.15)
    shown = iso.render(source.loaded.scene)
    assert np.array_equal(iso.render(iso.load(path, **source.options())), shown)
    assert not np.array_equal(iso.render(path), shown)
    source.loaded.scene.save(tmp_path / "scene.json")
    assert opened(tmp_path / "scene.json").options() == {}


def test_a_notice_goes_by_itself(monkeypatch):
    hud = Hud(str.upper)
    silent = hud.state(None)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    hud.say("Saved")
    assert hud.state(None) != silent
    monkeypatch.setattr(time, "monotonic", lambda: 3)
    assert hud.state(None) == silent


def test_no_letter_of_the_compass_touches_its_caption_or_leaves_its_card():
    for yaw in range(0, 360, 15):
        marks = ground.compass(VIEW.replace(yaw=yaw), (800, 600), 14, 1)
        card, *letters, caption = (mark for mark in marks if isinstance(mark, Panel))
        assert all(each.rect.within(card.rect) == each.rect for each in (*letters, caption))
        assert max(inked_rows(letter)[-1] for letter in letters) < inked_rows(caption)[0]


def inked_rows(panel):
    return panel.top + np.flatnonzero(panel.pixels[..., 3].any(1))


def test_a_view_that_no_flags_give_is_a_line_of_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene, style = iso.Scene([iso.Cube((0, 0, 0), 1, "red")]), iso.Style(outline=0.3)
    exec(sharing.render_command(None, {}, (160, 140), VIEW, style), {"iso": iso, "scene": scene})
    iso.export(scene, "wanted.png", (160, 140), VIEW, style)
    assert Path("isogl-001.png").read_bytes() == Path("wanted.png").read_bytes()
