import numpy as np
import pytest
from exported import frames_of, painted, same, snapshot, village, write_map, write_vox

import isogl as iso

SIZE = (200, 160)
VIEW = iso.Projection((100, 70), 24, 12, 12)
KINDS = pytest.mark.parametrize("suffix", [".gif", ".apng", ".webp", ".png"])


def turned(yaw, pivot=(3, 2, 0)):
    view = VIEW.replace(yaw=yaw)
    return view.panned(*(VIEW.project(pivot) - view.project(pivot)))


@KINDS
@pytest.mark.parametrize("background", [None, "white"])
def test_a_turntable_turns_about_the_middle(tmp_path, suffix, background):
    scene, path = village(glass=suffix != ".gif"), tmp_path / f"a{suffix}"
    style = iso.Style(background=background)
    iso.export_animation(scene, path, SIZE, VIEW, style, frames=6, fps=10)
    frames, durations = frames_of(path)
    assert durations == [100] * 6
    for number, frame in enumerate(frames):
        assert same(frame, iso.render(scene, SIZE, turned(60 * number), style))


@pytest.mark.parametrize("suffix", [".gif", ".apng"])
def test_export_gives_a_fitted_turntable_with_nothing_clipped(tmp_path, suffix):
    iso.export(village(), tmp_path / f"a{suffix}", SIZE)
    frames, _ = frames_of(tmp_path / f"a{suffix}")
    assert len(frames) == 36
    assert all(painted(frame[1:-1, 1:-1]) == painted(frame) > 3000 for frame in frames)


def test_a_projection_alone_holds_every_frame(tmp_path):
    iso.export_animation(village(), tmp_path / "a.apng", projection=VIEW, frames=4)
    for number, frame in enumerate(frames_of(tmp_path / "a.apng")[0]):
        whole = iso.render(village(), projection=turned(90 * number))
        assert painted(frame) == painted(whole)


@KINDS
def test_a_vox_file_plays_its_frames(tmp_path, suffix):
    model = write_vox(tmp_path / "a.vox", 4, 1, 2)
    iso.export_animation(model, tmp_path / f"a{suffix}", SIZE, VIEW)
    frames, durations = frames_of(tmp_path / f"a{suffix}")
    assert durations == [80] * 3
    for number, frame in enumerate(frames):
        assert same(frame, iso.render(iso.load(model, frame=number), SIZE, VIEW))


def test_an_animation_can_play_while_it_turns(tmp_path):
    iso.export_animation(
        write_vox(tmp_path / "a.vox", 1, 2, 3, 4, 5), tmp_path / "a.apng", SIZE, turntable=True
    )
    assert len(frames_of(tmp_path / "a.apng")[0]) == 40


@KINDS
def test_a_map_plays_its_tiles_at_their_own_pace(tmp_path, suffix):
    scene = iso.load(write_map(tmp_path / "map.tmj"))
    iso.export_animation(scene, tmp_path / f"a{suffix}")
    frames, durations = frames_of(tmp_path / f"a{suffix}")
    assert durations == [100, 300]
    assert same(frames[0], iso.render(scene))
    scene.update(0, time=0.2)
    assert same(frames[1], iso.render(scene))


def test_a_still_map_is_not_turned(tmp_path):
    still = iso.TileMap([[1]], [np.full((8, 16, 3), 200, np.uint8)])
    iso.export(still, tmp_path / "a.gif", SIZE)
    assert len(frames_of(tmp_path / "a.gif")[0]) == 1
    with pytest.raises(iso.IsoglError, match="cannot be turned; leave out the turntable"):
        iso.export_animation(still, tmp_path / "a.gif", SIZE, turntable=True)


@pytest.mark.parametrize("size", [None, SIZE])
def test_a_callback_is_called_once_for_each_frame_and_nothing_is_clipped(tmp_path, size):
    scene, calls = iso.Scene([iso.Cube((0, 0, 0), 1, "red")]), []

    def grow(number):
        calls.append(number)
        scene.update(0, size=1 + number)

    iso.export_animation(scene, tmp_path / "a.gif", size, VIEW, frames=3, on_frame=grow)
    assert calls == [0, 1, 2]
    assert list(map(painted, frames_of(tmp_path / "a.gif")[0])) == [432, 4 * 432, 9 * 432]


def test_a_callback_may_return_what_to_show(tmp_path):
    arrays = [np.ones((2, 2, height), bool) for height in (1, 3)]
    iso.export_animation([], tmp_path / "a.apng", SIZE, VIEW, frames=2, on_frame=arrays.__getitem__)
    for frame, array in zip(frames_of(tmp_path / "a.apng")[0], arrays, strict=True):
        assert same(frame, iso.render(array, SIZE, VIEW))


@KINDS
def test_an_empty_frame_wipes_the_one_before(tmp_path, suffix):
    shown = [village(glass=False), [], village(glass=False)]
    path = tmp_path / f"a{suffix}"
    iso.export_animation([], path, SIZE, VIEW, frames=3, on_frame=shown.__getitem__)
    assert [painted(frame) > 0 for frame in frames_of(path)[0]] == [True, False, True]


def test_a_gif_of_many_colours_keeps_each_one_steady_and_close(tmp_path):
    colors = np.random.default_rng(0).integers(0, 256, (20, 20, 1, 3), np.uint8)
    scene = iso.Scene([iso.Voxels(colors), iso.Cube((0, 0, 1), 1, "red")])
    plain = iso.render(scene, SIZE, view := VIEW.with_tile(10, (100, 70)))
    iso.export_animation(
        scene,
        tmp_path / "a.gif",
        SIZE,
        view,
        frames=2,
        on_frame=lambda n: scene.update(1, size=1 + n),
    )
    first, second = frames_of(tmp_path / "a.gif")[0]
    assert np.array_equal(first[90:], second[90:])
    assert np.abs(first - plain.astype(int))[plain[..., 3] > 0].mean() < 8


def test_rounding_does_not_change_a_gifs_length(tmp_path):
    iso.export_animation(village(), tmp_path / "a.gif", (60, 50), frames=30, fps=30)
    assert sum(frames_of(tmp_path / "a.gif")[1]) == 1000


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"\.gif, \.apng"),
        ("a.gif", {"frames": 0}, "frames is 0"),
        ("a.gif", {"frames": 2.5}, "frames is 2.5"),
        ("a.gif", {"fps": 0}, "fps is 0"),
        ("a.gif", {"on_frame": 3}, "must be a function"),
        ("a.gif", {"size": (9000, 9000)}, "more than the limit"),
    ],
)
def test_bad_requests_are_refused(tmp_path, name, options, message):
    with pytest.raises(iso.IsoglError, match=message):
        iso.export_animation(village(), tmp_path / name, **options)
    assert not snapshot(tmp_path)
