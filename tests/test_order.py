"""The far-to-near order alone, with no depth test, gives the right picture."""

import numpy as np
import pytest
import random_scenes
from oracle import Oracle
from random_scenes import SIZE

import isogl as iso
from isogl.geometry.order import paint_order
from isogl.geometry.rectangles import overlapping_pairs
from isogl.gl.device import Device

pytestmark = pytest.mark.usefixtures("nothing_is_slight")


def apart(rng, count):
    """Boxes of very mixed sizes that do not cross."""
    boxes = np.empty((0, 6))
    while len(boxes) < count:
        low = rng.uniform(0, 7, 3)
        high = low + rng.choice([0.3, 1, 5], 3)
        if not ((boxes[:, :3] < high) & (low < boxes[:, 3:])).all(1).any():
            boxes = np.vstack([boxes, [*low, *high]])
    return boxes


def order_of(boxes, projection):
    view = projection.view
    return paint_order(boxes, view, view.extents(boxes), np.zeros(len(boxes), bool))


def wrong_without_depth_test(monkeypatch, boxes, order, projection):
    colors = random_scenes.colors(np.random.default_rng(0), len(boxes))
    shapes = [
        iso.Brick(box[:3], box[3:] - box[:3], c) for box, c in zip(boxes, colors, strict=True)
    ]
    real_aim = Device.aim

    def aim(self, *args, **state):
        real_aim(self, *args, **state | {"depth": None})

    with monkeypatch.context() as patch:
        patch.setattr(Device, "aim", aim)
        patch.setattr("isogl.gl.solid_batches._LARGEST_SPECK", 0)
        patch.setattr("isogl.gl.vertices.near_to_far", lambda faces, *_: np.arange(len(faces.code)))
        image = iso.render(iso.Scene([shapes[i] for i in order]), SIZE, projection)
    return Oracle(iso.Scene(shapes), SIZE, projection).wrong_pixels(image)


def test_the_order_alone_is_right_and_one_key_is_not(monkeypatch):
    tried = wrong_by_key = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        boxes, projection = apart(rng, 12), random_scenes.view(rng, 18)
        sequence, tangle = order_of(boxes, projection)
        if not len(sequence[tangle]):
            tried += 1
            assert wrong_without_depth_test(monkeypatch, boxes, sequence, projection) == []
            keys = iso.Brick(boxes[:, :3], boxes[:, 3:] - boxes[:, :3], "red").depth(projection)
            wrong_by_key += bool(
                wrong_without_depth_test(monkeypatch, boxes, keys.argsort(), projection)
            )
    assert tried >= 15 and wrong_by_key >= 5


def test_a_cycle_is_reported_as_a_tangle():
    bars = np.array(
        [(0, 0, 1, 4, 1, 2), (1, 0, 0, 2, 4, 1), (0, 1, 0, 1, 2, 4), (-9, -9, -9, -8, -8, -8)],
        float,
    )
    sequence, tangle = order_of(bars, iso.Projection())
    assert sorted(sequence[tangle]) == [0, 1, 2] and sequence[0] == 3


def test_ties_keep_their_order():
    sheets = np.array([(1, 1, 0, 3, 3, 0), (0, 0, 0, 2, 2, 0)], float)
    assert order_of(sheets, iso.Projection()).sequence.tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_pairs_are_all_found_once(seed):
    rng = np.random.default_rng(seed)
    corner = rng.uniform(-100, 100, (200, 2))
    rects = np.hstack([corner, corner + rng.choice([1, 9, 80], (200, 2))])
    meet = (rects[:, None, :2] < rects[:, 2:]).all(2)
    found = np.sort(np.column_stack(overlapping_pairs(rects)))
    assert sorted(found.tolist()) == np.argwhere(np.triu(meet & meet.T, 1)).tolist()


def test_opaque_faces_are_submitted_near_to_far(monkeypatch):
    submitted, real_draw = [], Device.draw
    monkeypatch.setattr(
        Device, "draw", lambda *a, **k: (submitted.append(a[2]), real_draw(*a, **k))
    )
    heights = np.random.default_rng(0).permutation(8)
    iso.render(
        iso.Brick([(0, 0, z) for z in heights], (2, 2, 0), "red"),
        SIZE,
        iso.Projection((120, 150), z_scale=9),
    )
    corners = submitted[0].vertices[0][1]
    assert (np.diff(corners[:, 0, 2]) < 0).all() and len(corners) == 8
