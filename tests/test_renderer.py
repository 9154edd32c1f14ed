import gc
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import isogl as iso
from isogl.gl.device import headless_device
from isogl.gl.target import Target
from isogl.offscreen import render_bands
from isogl.space.boxes import Rect

TOWER = iso.Scene([iso.Brick((0, 0, 0), (8, 8, 1), "seagreen"), iso.Cube((2, 2, 1), 2, "#d95f02")])
PROJECTION = iso.Projection((100, 60), 16, 8, 8)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, fork or EGL")


def painted_box(image):
    rows, columns = np.nonzero(image[..., 3])
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_an_empty_scene_is_a_picture():
    assert not iso.render(iso.Scene()).any() and iso.render(iso.Scene()).shape == (1080, 1920, 4)
    style = iso.Style(background="#10203080")
    assert (iso.render(iso.Scene(), (5, 4), style=style) == (16, 32, 48, 128)).all()


def test_framing():
    assert np.array_equal(
        iso.render(TOWER, (300, 200)),
        iso.render(TOWER, (300, 200), iso.Projection().fit(TOWER.bounds, (300, 200))),
    )
    held = iso.render(TOWER, projection=PROJECTION.panned(1000, -77))
    assert held.shape == (72, 128, 4) and painted_box(held) == (0, 0, 128, 72)
    assert np.array_equal(iso.render(iso.Scene(TOWER.shapes(), PROJECTION)), held)


@pytest.mark.parametrize(
    "shape",
    [
        iso.Pyramid((0, 0, 0), (4, 4, 1), "red"),
        iso.Line((0, 0, 0), (3, 1, 2), "red", 9),
        iso.Sprite(np.full((300, 200, 4), 255), (0, 0, 0)),
        iso.Voxels(np.pad(np.ones((1, 2, 3), bool), 2)),
    ],
)
def test_a_picture_just_holds_any_shape(shape):
    image = iso.render(shape, projection=iso.Projection())
    assert np.abs(np.subtract(painted_box(image), (0, 0, *image.shape[1::-1]))).max() <= 1
    left, top, right, bottom = painted_box(iso.render(shape, (200, 150)))
    assert min(left, top) > 0 and right < 200 and bottom < 150


def test_a_long_brick_is_in_front_in_either_order():
    shapes = [iso.Brick((0, 2, 0), (6, 1, 1), "red"), iso.Cube((3, 1, 0), 1, "blue")]
    image = iso.render(shapes, (200, 150), PROJECTION)
    assert np.array_equal(image, iso.render(shapes[::-1], (200, 150), PROJECTION))
    x, y = PROJECTION.project((3.7, 2.3, 1)).astype(int)
    assert image[y, x].tolist() == [255, 0, 0, 255]


def test_an_opaque_core_shows_through_glass():
    grid = np.pad(np.full((2, 2, 2), 2), 1, constant_values=1)
    image = iso.render(iso.Voxels(grid, ["black", (0, 0, 255, 51), "red"]), (200, 150), PROJECTION)
    x, y = PROJECTION.project((2, 2, 3)).astype(int)
    assert image[y, x].tolist() == [204, 0, 51, 255]


@pytest.mark.parametrize(("opacity", "alpha"), [(0.99, 252), (0.004, 1)])
def test_alpha_is_straight(opacity, alpha):
    image = iso.render(iso.Cube((0, 0, 0), 4, (0.8, 0.4, 0.2, opacity)), (200, 150), PROJECTION)
    assert image[40, 100].tolist() == [204, 102, 51, alpha]


@pytest.mark.parametrize("yaw", [0, 25, 130])
@pytest.mark.parametrize("width", [1, 2, 7])
def test_a_line_on_a_face_shows_whole_and_is_picked_within_its_width(width, yaw):
    projection = iso.Projection((150, 150), 40, 20, 20, yaw)
    x, y = np.sign(projection.ray((0, 0))[1][:2]) * -2
    ends = [
        [(x, -1, 1), (x, 1, 3)],
        [(-1, y, 2), (1, y, 2)],
        [(-1, -1, 4), (1, 2, 4)],
        [(x, y, 0), (x, y, 4)],
    ]
    lines = iso.Line(*np.swapaxes(ends, 0, 1), "red", width)
    scene = iso.Scene([lines, iso.Cube((-2, -2, 0), 4, "gray")])
    alone = iso.render(lines, (300, 220), projection)[..., 3] > 0
    assert np.array_equal(
        (iso.render(scene, (300, 220), projection) == (255, 0, 0, 255)).all(2), alone
    )
    hits = scene.pick(np.argwhere(np.ones_like(alone))[::3, ::-1] + 0.5, projection)
    assert [hit is not None and hit.id == 0 for hit in hits] == alone.ravel()[::3].tolist()


def test_lines_have_their_width_and_are_hidden():
    column = iso.render(iso.Line((0, 0, 0), (0, 0, 5), "red"), (200, 150), PROJECTION)
    assert column[30:50, :, 3].sum() == 20 * 255
    scene = [iso.Line((-1e7, 0, 0), (1e7, 0, 0), "red", 3), iso.Cube((-1, 1, 0), 3, "blue")]
    image = iso.render(scene, (200, 150), PROJECTION)
    assert image[20, 20].tolist() == [255, 0, 0, 255] and image[58, 96, 0] == 0


def test_the_later_of_two_lines_on_a_floor_shows():
    lines = iso.Line([(-4, 0, 0), (0, -4, 0)], [(4, 0, 0), (0, 4, 0)], ["red", "blue"], [9, 2])
    assert iso.render(lines, (200, 150), PROJECTION)[60, 100].tolist() == [0, 0, 255, 255]


def test_renderers_of_different_sizes_can_take_turns():
    expected = {size: iso.render(TOWER, size) for size in ((64, 48), (301, 203))}
    renderers = {size: iso.Renderer(size) for size in expected}
    for _ in range(2):
        for renderer in renderers.values():
            renderer.draw(TOWER)
        assert all(np.array_equal(r.read(), expected[size]) for size, r in renderers.items())


def test_a_frame_is_the_callers_own():
    with iso.Renderer((200, 150)) as renderer:
        first = renderer.render(TOWER, PROJECTION)
        kept, out = first.copy(), np.zeros((150, 400, 4), np.uint8)[:, ::2]
        assert not renderer.render(iso.Scene(), PROJECTION).any()
        assert renderer.render(TOWER, PROJECTION, out=out) is out
        assert np.array_equal(first, kept) and np.array_equal(out, kept)
        with pytest.raises(iso.IsoglError, match="out must be"):
            renderer.read(out=np.zeros((1, 1, 4), np.uint8))


def test_misuse_gets_a_clear_error():
    renderer = iso.Renderer((8, 8))
    with pytest.raises(iso.IsoglError, match="no frame"):
        renderer.read()
    with pytest.raises(iso.IsoglError, match="must be a Projection"):
        renderer.draw(TOWER, (0, 0))
    renderer.close()
    renderer.close()
    with pytest.raises(iso.IsoglError, match="closed"):
        renderer.draw(TOWER)
    for size in ((0, 5), (5.5, 5), 5, (100_000, 5)):
        with pytest.raises(iso.IsoglError, match="size"):
            iso.Renderer(size)


def test_a_gl_error_raises():
    with iso.Renderer((8, 8)) as renderer:
        with headless_device().context as context:
            context.gl.enable_direct(0xDEAD)
        with pytest.raises(iso.DriverError, match="GL_INVALID_ENUM"):
            renderer.draw(TOWER)
        assert renderer.render(TOWER).any()


@pytest.mark.parametrize("style", ["flat", "outline", "soft", iso.Style.preset("soft", pixel=3)])
def test_parts_of_a_large_picture_meet_without_a_seam(monkeypatch, style):
    whole = iso.render(TOWER, (200, 150), PROJECTION, style)
    monkeypatch.setattr("isogl.offscreen._PART", 37)
    assert np.array_equal(
        np.vstack(list(render_bands(TOWER, (200, 150), PROJECTION, style))), whole
    )


def test_any_thread_may_draw():
    expected = iso.render(TOWER, (90, 70))
    with iso.Renderer((90, 70)) as shared_renderer, ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(iso.render, TOWER, (90, 70)) for _ in range(8)]
        jobs += [pool.submit(shared_renderer.render, TOWER) for _ in range(8)]
        assert all(np.array_equal(job.result(), expected) for job in jobs)


def _exit_on_refusal():
    with pytest.raises(iso.IsoglError, match="spawn"):
        iso.render(TOWER, (8, 8))


@linux_only
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_told_what_to_do():
    iso.render(TOWER, (8, 8))
    child = multiprocessing.get_context("fork").Process(target=_exit_on_refusal, daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0


@linux_only
def test_without_a_driver_the_error_says_what_to_install():
    code = (
        "import isogl\ntry: isogl.Renderer((8, 8))\nexcept isogl.IsoglError as error: print(error)"
    )
    env = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    result = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "apt install libegl1" in result.stdout


def _growth_mb(work, rounds):
    def resident():
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20

    for number in range(rounds // 3):
        work(number)
    before = resident()
    for number in range(rounds):
        work(number)
    return resident() - before


@linux_only
def test_a_thousand_renderers_leave_memory_flat():
    def work(number):
        renderer = iso.Renderer((256, 256))
        renderer.draw(TOWER, PROJECTION)
        if number % 2:
            renderer.close()

    assert _growth_mb(work, 1000) < 10


@linux_only
def test_a_hundred_thousand_edits_leave_memory_flat():
    scene = iso.Scene([iso.Cube(np.indices((80, 80, 1)).reshape(3, -1).T, 1, "red")])
    with iso.Renderer((64, 64)) as renderer:

        def work(number):
            scene.update(0, number % 6400, size=1 + number % 3)
            if number % 1000 == 0:
                renderer.draw(scene, PROJECTION)

        assert _growth_mb(work, 100_000) < 10


def test_a_copy_waits_for_a_draw_into_a_texture_that_is_still_being_sampled():
    device, pixel = headless_device(), np.empty((1, 1, 4), np.uint8)
    with device.context as context:
        source, copy = Target(context, (1024, 1024)), Target(context, (1024, 1024))
        for red in range(20):
            device.aim(source.framebuffer("finished"), source.rect)
            device.cover("copy", layer=source["color"])
            for name in ("color", "finished"):
                device.aim(source.framebuffer(name), source.rect)
                device.cover("fill", color=(red / 255, 0, 0, 1))
            device.blit(source.framebuffer("color"), copy.framebuffer("color"), copy.rect)
            copy.read_into(pixel, "color", Rect(1023, 1023, 1024, 1024))
            assert pixel[0, 0, 0] == red
        source.release()
        copy.release()
