import inspect
import json
import zipfile
from importlib import import_module
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from every_shape import every_shape, moved, picture

import isogl as iso
from isogl.formats.options import OPTIONS
from isogl.formats.scene_file import schema

DATA = Path(__file__).parent / "data"
PUBLISHED = json.loads((DATA.parents[1] / "docs" / "scene.schema.json").read_text())


@pytest.fixture(params=["a.isogl", "a.json"])
def path(request, tmp_path):
    return tmp_path / request.param


def reloaded(scene, path):
    scene.save(path)
    return iso.load(path)


def assert_same(first, second):
    assert first.items() == second.items()
    assert first.projection == second.projection


def test_every_shape_comes_back_with_the_same_pixels(path):
    scene = every_shape()
    again = reloaded(scene, path)
    assert_same(again, scene)
    assert np.array_equal(iso.render(again), iso.render(scene))


@pytest.mark.parametrize("name", ["version1.isogl", "version1.json"])
def test_files_of_version_1_still_open(name):
    assert_same(iso.load(DATA / name), every_shape())


def test_the_published_schema_is_the_one_that_is_checked():
    assert schema.json_schema() == PUBLISHED


def test_saved_json_follows_the_schema(tmp_path):
    every_shape().save(tmp_path / "a.json")
    content = json.loads((tmp_path / "a.json").read_bytes())
    jsonschema.validate(content, PUBLISHED)
    content["shapes"][0]["colour"] = "red"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content, PUBLISHED)


def test_the_format_has_a_key_for_every_argument():
    for name, node in schema.NODES.items():
        if hasattr(node, "home") and not name.startswith("_"):
            kind = getattr(import_module(f"isogl.{node.home}"), name)
            assert set(node.__struct_fields__) == set(inspect.signature(kind).parameters), name
    assert set(schema.Options.__struct_fields__) == {option.name for option in OPTIONS}


@pytest.mark.parametrize(
    "shape",
    [
        iso.Brick(np.empty((0, 3)), 1, "red"),
        iso.Slope(np.empty((0, 3)), 1, "red"),
        iso.Label([], np.empty((0, 3))),
        iso.Sprite(picture(0), np.empty((0, 3))),
        iso.Instances([], np.empty((0, 4, 4))),
        iso.Voxels(np.zeros((0, 2, 2), bool), []),
        iso.Cube(np.broadcast_to((1.0, 2, 3), (3, 3)), 1, "red"),
        iso.Cube(np.zeros((3, 3)), [1, 2, 3], "red"),
        iso.Cube([(0, 0, 0)], 1, "red"),
        iso.Brick(np.float32([0.1, 1e7, 1 / 3]), 1e-9, "red"),
        iso.Label("half \ud800 a pair\x01", (0, 0, 0), halo=False),
        iso.Sprite(picture(0), np.zeros((2, 3)), anchor=[(np.nan, np.nan), (1, 2)]),
        iso.Sprite(picture(0), np.zeros((3000, 3)), flip_y=np.arange(3000) % 2),
        iso.Volume(np.full((2, 2, 2), 2**63 + 1, np.uint64)),
        iso.Volume(np.array([[[np.inf, 1, np.nan]]], np.longdouble)),
        iso.Heightmap(np.arange(4, dtype=">i2").reshape(2, 2)),
        iso.TileMap([[1]], [picture(0)], properties={"far": float("inf"), "long": 2**70}),
    ],
    ids=lambda shape: type(shape).__name__,
)
def test_odd_shapes_come_back(shape, path):
    again = reloaded(iso.Scene([shape]), path)
    assert again[0] == shape
    assert getattr(again[0], "is_single", None) == getattr(shape, "is_single", None)
    assert again.projection is None


def test_an_edited_scene_is_saved_as_it_is_now(path):
    scene = iso.Scene([iso.Cube(np.zeros((9, 3)), 1, "red"), iso.Voxels(np.ones((2, 2, 2), bool))])
    scene.update(0, 4, color="blue")
    scene.update(1, (0, 0, 0), grid=0)
    assert_same(reloaded(scene, path), scene)


def test_a_model_and_a_picture_are_stored_once(tmp_path):
    model = [iso.Voxels(np.ones((3, 3, 3), bool)), iso.Cube((0, 0, 3), 1, "red")]
    shapes = [iso.Instances(model, moved(x, 0, 0)) for x in range(50)]
    shapes += [iso.Sprite(picture(9), (x, 0, 0)) for x in range(50)]
    again = reloaded(iso.Scene(shapes), tmp_path / "a.json")
    content = json.loads((tmp_path / "a.json").read_bytes())
    assert (len(content["models"]), len(content["arrays"])) == (1, 2)
    assert again[0].model[0] is again[49].model[0]


def test_many_bricks_are_compact(tmp_path):
    pos = np.argwhere(np.ones((300, 300, 1)))
    scene = iso.Scene([iso.Brick(pos, (1, 1, 2), "red")])
    assert_same(reloaded(scene, tmp_path / "a.isogl"), scene)
    assert (tmp_path / "a.isogl").stat().st_size < 5 * len(pos)
    assert zipfile.ZipFile(tmp_path / "a.isogl").namelist() == ["scene.json", "arrays/0"]


def test_any_name_will_do_but_another_format_s(tmp_path):
    scene = iso.Scene([iso.Cube((0, 0, 0), 1, "red")])
    for name in ("plain", "my scène.dat", "LOUD.JSON"):
        assert_same(reloaded(scene, tmp_path / name), scene)
    (tmp_path / "model.vox").write_bytes(b"precious")
    with pytest.raises(iso.IsoglError, match=r"model\.vox: .* save scenes as \.isogl"):
        scene.save(tmp_path / "model.vox")
    assert (tmp_path / "model.vox").read_bytes() == b"precious"


def test_a_shape_of_the_user_s_own_class_is_refused(path):
    class Brick(iso.Brick):
        pass

    with pytest.raises(iso.IsoglError, match="cannot save a Brick"):
        iso.Scene([Brick((0, 0, 0), 1, "red")]).save(path)
    assert not path.exists()


def test_every_cut_file_is_refused(path):
    iso.Scene([iso.Voxels(np.ones((2, 2, 2), bool))]).save(path)
    whole = path.read_bytes().rstrip()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(iso.IsoglError, match=path.name):
            iso.load(path)


def outcome(path):
    try:
        return type(iso.load(path))
    except iso.IsoglError:
        return iso.IsoglError


def test_damaged_bytes_give_a_scene_or_an_error(path):
    whole, rng = (DATA / f"version1{path.suffix}").read_bytes(), np.random.default_rng(0)
    outcomes = set()
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] = rng.choice([*b"019-\xff\x00", rng.integers(256)])
        path.write_bytes(damaged)
        outcomes.add(outcome(path))
    assert outcomes == {iso.Scene, iso.IsoglError}


STRAYS = [
    None, True, -1, 0, 2.5, 1e300, 10**30, float("nan"), "", "red", "\ud800", "model0", [], {},
    [[]], [1, "a"], [[1, 2], [3]], [[[{}]]], [[["a"]]], [0, 0, 0], {"array": "0"}, {"array": "3"},
]  # fmt: skip


def places(content):
    """Each container with each of its keys, at any depth."""
    keys = content if isinstance(content, dict) else range(len(content))
    for key in keys:
        yield content, key
        if isinstance(content[key], dict | list):
            yield from places(content[key])


def test_stray_values_give_a_scene_or_an_error(tmp_path):
    content, rng = json.loads((DATA / "version1.json").read_bytes()), np.random.default_rng(0)
    named = [(parent, key) for parent, key in places(content) if key in (0, str(key))]
    outcomes = set()
    for _ in range(300):
        parent, key = named[rng.integers(len(named))]
        kept, parent[key] = parent[key], STRAYS[rng.integers(len(STRAYS))]
        (tmp_path / "a.json").write_text(json.dumps(content))
        parent[key] = kept
        outcomes.add(outcome(tmp_path / "a.json"))
    assert outcomes == {iso.Scene, iso.IsoglError}


@pytest.mark.parametrize(
    ("shape", "method", "message"),
    [
        ([2, 2, 2], zipfile.ZIP_DEFLATED, "bytes in arrays/0 are more than the limit of 8"),
        ([10**5] * 3, zipfile.ZIP_DEFLATED, "bytes of arrays and images"),
        ([100] * 3, zipfile.ZIP_BZIP2, "another method"),
    ],
)
def test_compression_bombs_are_refused(tmp_path, shape, method, message):
    index = {
        "version": 1,
        "shapes": [{"type": "Voxels", "grid": {"array": "0"}}],
        "arrays": {"0": {"dtype": "uint8", "shape": shape}},
    }
    with zipfile.ZipFile(tmp_path / "a.isogl", "w") as archive:
        archive.writestr("scene.json", json.dumps(index))
        archive.writestr("arrays/0", bytes(10**6), method)
    with pytest.raises(iso.IsoglError, match=message):
        iso.load(tmp_path / "a.isogl")
