import json
import struct
from itertools import permutations, product

import numpy as np
import pytest
from vox_files import attributes, chunk, group, instances, ints, model, shape, transform, vox

import isogl as iso
from isogl.formats.vox import flatten, vox_frames

DOT = model((1, 1, 1), [(0, 0, 0, 1)])


@pytest.fixture
def saved(tmp_path):
    def save(*chunks, version=150):
        (tmp_path / "a.vox").write_bytes(vox(*chunks, version=version))
        return tmp_path / "a.vox"

    return save


def cells(scene):
    """The index of each filled cell, by its place in the file's own axes."""
    found = {}
    for voxels in scene.shapes():
        for place in np.argwhere(voxels.grid):
            x, y, z = (place + voxels.pos).astype(int).tolist()
            assert (x, -y - 1, z) not in found
            found[x, -y - 1, z] = int(voxels.grid[tuple(place)])
    return found


def test_the_corpus_agrees_with_its_facts(shared):
    folder = shared / "corpus/vox"
    for name, facts in json.loads((folder / "facts.json").read_text()).items():
        scene = iso.load(folder / name)
        assert len(scene) == min(facts["voxels"], 1), name
        if facts["voxels"]:
            voxels, (low, high) = scene[0], scene.bounds
            alphas = voxels.palette[voxels.grid[voxels.grid > 0], 3]
            assert len(alphas) == facts["voxels"], name
            assert list(voxels.grid.shape) == (high - low).tolist() == facts["extent"], name
            assert [low[0], -high[1], low[2]] == facts["min"], name
            beyond_glass = (alphas < 255).sum() - facts["glass_voxels"]
            assert 0 <= beyond_glass <= facts["blend_or_media_voxels"], name


@pytest.mark.parametrize(("name", "cause"), [("teardown", "Teardown"), ("slab6_vox_test", "Slab6")])
def test_other_formats_with_the_suffix_are_named(shared, name, cause):
    with pytest.raises(iso.IsoglError, match=f"{name}.vox: .*{cause}"):
        iso.load(shared / f"corpus/vox/unsupported/{name}.vox")


def test_a_mirrored_bar_turns_about_the_middle_of_its_centre_cell(saved):
    bar = model((3, 1, 1), [(x, 0, 0, x + 1) for x in range(3)])
    found = cells(iso.load(saved(bar, instances((0, {"_r": 20})))))
    assert found == {(0, 0, 0): 1, (-1, 0, 0): 2, (-2, 0, 0): 3}


def test_every_rotation_nests_by_the_formula(saved):
    size, voxels = np.array((4, 3, 2)), [(0, 0, 0, 1), (3, 1, 0, 2), (1, 2, 1, 3)]
    outer = np.array([(0, -1, 0), (1, 0, 0), (0, 0, 1)])
    for columns, signs in product(permutations(range(3)), range(8)):
        inner = np.identity(3)[list(columns)] * [[(-1) ** (signs >> row)] for row in range(3)]
        path = saved(
            model(size, voxels),
            transform(0, 1, {"_r": 17, "_t": "5 -7 2"}) + group(1, 2) + shape(3, 0),
            transform(2, 3, {"_r": columns[0] | columns[1] << 2 | signs << 4, "_t": "1 2 3"}),
        )
        centres = np.array(voxels)[:, :3] + 0.5 - size // 2
        places = np.floor(centres @ (outer @ inner).T + (5, -7, 2) + outer @ (1, 2, 3))
        assert cells(iso.load(path)) == dict(zip(map(tuple, places), (1, 2, 3), strict=True))


@pytest.mark.parametrize("yaw", [0, 90, 180, 270])
def test_a_letter_f_is_never_mirrored(saved, yaw):
    foot, head, arm = (0, 0, 0, 2), (0, 4, 0, 3), (2, 4, 0, 4)
    rest = [(0, 1, 0, 1), (0, 2, 0, 1), (0, 3, 0, 1), (1, 2, 0, 1), (1, 4, 0, 1)]
    (voxels,) = iso.load(saved(model((3, 5, 1), [foot, head, arm, *rest]))).shapes()
    places = [np.argwhere(voxels.grid == index)[0] for index in (2, 3, 4)]
    (up_x, up_y), (out_x, out_y) = np.diff(iso.Projection(yaw=yaw).project(places), axis=0)
    assert up_x * out_y - up_y * out_x > 0  # up the stem, then a turn to the right


def test_the_default_palette(saved):
    palette = iso.load(saved(DOT))[0].palette
    assert palette[[1, 2, 7, 215, 216, 225, 226, 236, 246, 255], :3].tolist() == [
        *([255, 255, 255], [255, 255, 204], [255, 204, 255], [0, 0, 51], [238, 0, 0]),
        *([17, 0, 0], [0, 238, 0], [0, 0, 238], [238, 238, 238], [17, 17, 17]),
    ]


def test_colours_and_materials(saved):
    materials = [
        {"_type": "_glass", "_trans": 0.5, "_alpha": 0.1},
        {"_type": "_blend", "_alpha": 0.2},
        {"_type": "_glass", "_weight": 1},
        {"_type": "_metal", "_alpha": 0.5},
    ]
    path = saved(
        DOT,
        chunk(b"RGBA", bytes(channel for i in range(256) for channel in (i, 9, 9, 255 * (i < 6)))),
        chunk(b"IMAP", bytes(reversed(range(256)))),
        chunk(b"what", b"ever", chunk(b"SIZE")),
        *(chunk(b"MATL", ints(i + 1) + attributes(**m)) for i, m in enumerate(materials)),
        chunk(b"MATT", struct.pack("<iif", 5, 2, 0.6)),
    )
    palette = iso.load(path)[0].palette
    assert palette[1:8, 0].tolist() == list(range(7))
    assert palette[1:8, 3].tolist() == [128, 204, 38, 255, 102, 255, 255]


def test_a_hidden_node_or_layer_hides_all_below_it(saved):
    path = saved(
        DOT + transform(0, 1) + group(1, 2, 3, 4) + group(5, 6) + transform(6, 7) + shape(7, 0),
        transform(2, 5, {"_t": "1 0 0"}, _hidden=1),
        transform(3, 5, {"_t": "2 0 0"}, layer=4),
        transform(4, 5, {"_t": "3 0 0"}, layer=5),
        chunk(b"LAYR", ints(4) + attributes(_hidden=1) + ints(-1)),
        chunk(b"LAYR", ints(5) + attributes(_hidden=0) + ints(-1)),
    )
    assert cells(iso.load(path)) == {(3, 0, 0): 1}


@pytest.mark.parametrize(("version", "winner"), [(150, 2), (200, 1)])
def test_the_version_settles_overlaps(saved, version, winner):
    path = saved(
        DOT, model((1, 1, 1), [(0, 0, 0, 2)]), instances((0, {}), (1, {})), version=version
    )
    assert cells(iso.load(path)) == {(0, 0, 0): winner}


def test_keyframes_start_at_the_earliest_and_glide(saved):
    path = saved(
        DOT + model((1, 1, 1), [(0, 0, 0, 2)]),
        transform(0, 1, {"_f": 11, "_t": "8 0 0"}, {"_f": 7}) + shape(1, (1, 10), (0, 7)),
    )
    expected = [{(2 * frame, 0, 0): 1 + (frame >= 3)} for frame in range(5)]
    assert [cells(scene) for scene in vox_frames(path)] == expected
    assert cells(iso.load(path, frame=3)) == cells(vox_frames(path)[-2]) == expected[3]
    for frame in (5, -1, 1.5):
        with pytest.raises(iso.IsoglError, match=r"a\.vox: there is no frame.*0 to 4"):
            iso.load(path, frame=frame)


def test_models_without_a_graph_are_frames(saved):
    path = saved(chunk(b"PACK", ints(2)), DOT, model((2, 2, 2), [(0, 0, 0, 5)]))
    assert [cells(scene) for scene in vox_frames(path)[:]] == [{(0, 0, 0): 1}, {(-1, -1, -1): 5}]


def test_models_far_apart_become_grids_of_their_own(saved):
    block = model((4, 4, 4), [(*place, 1) for place in np.ndindex(4, 4, 4)])
    scene = iso.load(
        saved(block, instances(*((0, {"_t": f"{n} {n} {n}"}) for n in (0, 500_000, 10**6))))
    )
    assert [voxels.grid.shape for voxels in scene.shapes()] == [(4, 4, 4)] * 3
    assert len(cells(scene)) == 3 * 64


def test_a_long_diagonal_chain_takes_little_memory(saved):
    corners = model((256, 256, 256), [(0, 0, 0, 1), (255, 255, 255, 2)])
    placed = [(0, {"_t": f"{n} {n} {n}"}) for n in range(0, 256 * 300, 256)]
    grids = [voxels.grid for voxels in iso.load(saved(corners, instances(*placed))).shapes()]
    assert sum(map(np.count_nonzero, grids)) == 600
    assert sum(grid.size for grid in grids) < 2**27


def test_splitting_a_world_changes_no_cell(saved, monkeypatch):
    rng = np.random.default_rng(1)
    models = [model((9, 9, 9), rng.integers(1, 9, (60, 4))) for _ in range(3)]
    places = (np.arange(40)[:, None] * 4 + rng.integers(0, 3, (40, 3))).tolist()
    placed = [(z % 3, {"_t": f"{x} {y} {z}", "_r": (17, 4, 104)[x % 3]}) for x, y, z in places]
    path = saved(*models, instances(*placed))
    whole = iso.load(path)
    monkeypatch.setattr(flatten, "_SPARE_CELLS", 0)
    split = iso.load(path)
    assert len(whole) == 1 < len(split)
    assert cells(split) == cells(whole)


def test_an_understated_main_chunk_loses_nothing(tmp_path):
    (tmp_path / "a.vox").write_bytes(vox() + DOT + b"\xff" * 20)
    assert cells(iso.load(tmp_path / "a.vox")) == {(0, 0, 0): 1}


BAD = {
    "cycle": transform(0, 1) + group(1, 0),
    "instances of nodes": b"".join(group(n, n + 1, n + 1) for n in range(60)) + shape(60, 0),
    "nest deeper": b"".join(group(n, n + 1) for n in range(5000)) + shape(5000, 0),
    "node 9, which is missing": transform(0, 9),
    "model 3, which is missing": shape(0, 3),
    "model's side": model((2**30, 1, 1), []),
    "declares more than it holds": chunk(b"SIZE", ints(1, 1, 1)) + chunk(b"XYZI", ints(2**30)),
    "2 SIZE chunks for 1": chunk(b"SIZE", ints(1, 1, 1)),
    "not a rotation": instances((0, {"_r": 5})),
    "_t is '1 2'": instances((0, {"_t": "1 2"})),
    "frames are more": transform(0, 1, {"_f": 0}, {"_f": 2**30}) + shape(1, 0),
    "transparency": chunk(b"MATL", ints(1) + attributes(_type="_glass", _trans="nan")),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_files_are_refused_with_their_cause(saved, cause):
    with pytest.raises(iso.IsoglError, match=rf"a\.vox: .*{cause}"):
        iso.load(saved(DOT, BAD[cause]))
