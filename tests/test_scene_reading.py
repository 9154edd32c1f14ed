"""Scene files as people write them."""

import json

import numpy as np
import pytest
from every_shape import moved, picture
from PIL import Image

import isogl as iso

CUBE = {"type": "Cube", "pos": [0, 0, 0], "size": 1, "color": "red"}


@pytest.fixture
def write(tmp_path):
    def write(*shapes, name="a.json", **keys):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"version": 1, "shapes": shapes} | keys, indent=1))
        return path

    return write


def include(path, **keys):
    return {"type": "File", "path": path, **keys}


def test_shapes_and_a_view(write):
    slopes = {"type": "Slope", "pos": [[0, 0, 0], [1, 0, 0]], "size": 1, "rises": "-y"}
    path = write(CUBE, slopes | {"color": ["red", [0.0, 0.5, 1.0]]}, view={"yaw": 90})
    scene = iso.load(path)
    assert scene.shapes() == [
        iso.Cube((0, 0, 0), 1, "red"),
        iso.Slope([(0, 0, 0), (1, 0, 0)], 1, [(255, 0, 0), (0, 128, 255)], "-y"),
    ]
    assert scene.projection == iso.Projection(yaw=90)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(write, encoding):
    path = write()
    text = '{"version": 1,\r\n"shapes": [{"type": "Label", "text": "Été", "pos": [0, 0, 0]}]}'
    path.write_bytes(text.encode(encoding))
    assert iso.load(path)[0].text == "Été"


def test_paths_start_at_the_file_that_holds_them(write, tmp_path):
    write({"type": "Sprite", "image": "héro 1.png", "pos": [0, 0, 0]}, name="art/hero.json")
    Image.fromarray(picture(5)).save(tmp_path / "art" / "héro 1.png")
    scene = iso.load(write(CUBE, include("art\\hero.json")))
    assert scene[1] == iso.Sprite(picture(5), (0, 0, 0))
    assert {path.name for path in scene.sources} == {"a.json", "hero.json", "héro 1.png"}


def test_a_file_is_turned_and_then_moved(write):
    write(CUBE | {"pos": [2, 0, 0]}, name="b.json")
    scene = iso.load(write(include("b.json", pos=[[10, 0, 0], [10, 0, 5]], yaw=90)))
    assert scene.bounds.tolist() == [[9, 2, 0], [10, 3, 6]]
    assert len(scene[0]) == 2


def test_a_moved_array_keeps_its_index_and_takes_options(write, tmp_path):
    np.save(tmp_path / "land.npy", np.array([[1.0, 2], [3, 4]]))
    options = {"scale": 1, "base": 0}
    scene = iso.load(write(include("land.npy", pos=[10, 0, 0], options=options)))
    hit = scene.pick(iso.Projection().project((10.2, 1.8, 3)))
    assert (hit.index, hit.value) == ((1, 0), 3)


def test_models_by_name_and_in_place(write):
    named = {"type": "Instances", "model": "box", "pos": [[0, 0, 0], [2, 0, 0]]}
    inline = {"type": "Instances", "model": [CUBE], "transforms": moved(0, 3, 0).tolist()}
    scene, cube = (
        iso.load(write(named, inline, models={"box": CUBE})),
        iso.Cube((0, 0, 0), 1, "red"),
    )
    assert scene[0] == iso.Instances(cube, [moved(0, 0, 0), moved(2, 0, 0)])
    assert scene[1] == iso.Instances([cube], moved(0, 3, 0))


def test_a_tiled_map_is_told_from_a_scene_and_lends_its_view(write, tmp_path):
    Image.fromarray(picture(5, 32)).save(tmp_path / "tile.png")
    size = {"tilewidth": 32, "tileheight": 16}
    tileset = {"firstgid": 1, "name": "t", "image": "tile.png", **size}
    layer = {"type": "tilelayer", "name": "ground", "width": 1, "height": 1, "data": [1]}
    content = {"version": 1, "orientation": "isometric", "width": 1, "height": 1, **size}
    content |= {"tilesets": [tileset], "layers": [layer]}
    (tmp_path / "map.json").write_text(json.dumps(content))
    assert iso.load(tmp_path / "map.json", hidden="ground")[0].hidden == ("ground",)
    scene = iso.load(write(include("map.json"), CUBE))
    assert isinstance(scene[0], iso.TileMap)
    assert scene.projection.tile_w == 32


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{\n "version": 1,\n "shapes": [1 2]}', "line 3, column 15: this is not valid JSON"),
        (b'{"version": 1, "shapes": [],\n}', "no comma may follow the last item"),
        (b'{\n// mine\n"version": 1}', "line 2, column 1: .* no comments"),
        (b'{"version": 1,\n"shapes": "\xe9"}', "line 2: .* save it as UTF-8"),
        (b'{"version": 1, "shapes": [], "shapes": []}', "'shapes' is given twice"),
        (b'{"version": 2, "novelty": 1}', "version 2, .* install a newer isogl"),
        (b'{"shapes": []}', "lacks the key 'version'"),
        (b"[]", "a JSON object"),
        (b"", "ends too soon"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_in_the_text(write, text, message):
    path = write()
    path.write_bytes(text)
    with pytest.raises(iso.IsoglError, match=rf"a\.json: .*{message}"):
        iso.load(path)


@pytest.mark.parametrize(
    ("shape", "keys", "message"),
    [
        (CUBE | {"colour": 1}, {}, "$.shapes[1]: unknown key 'colour'; did you mean 'color'?"),
        (
            CUBE | {"type": "brik"},
            {},
            "$.shapes[1].type: unknown type 'brik'; did you mean 'Brick'",
        ),
        (CUBE | {"shading": {"tpo": 1}}, {}, ".shading: unknown key 'tpo'; did you mean 'top'?"),
        (CUBE | {"pos": [0, "1", 0]}, {}, "$.shapes[1].pos[1]: expected"),
        (CUBE | {"size": -1}, {}, "$.shapes[1]: Cube.size is -1"),
        (CUBE | {"color": "gren"}, {}, "did you mean 'green'?"),
        ({"type": "Cube"}, {}, "$.shapes[1]: it lacks the key 'pos'"),
        (CUBE, {"veiw": {}}, "$: unknown key 'veiw'; did you mean 'view'?"),
        (CUBE, {"view": {"tile_w": 0}}, "$.view: tile_w must be"),
        (CUBE, {"ids": [4, 2]}, "$.ids: id 2 is not free"),
        (CUBE, {"models": {"oak": [CUBE | {"siz": 1}]}}, "$.models.oak[0]: unknown key 'siz'"),
        (CUBE, {"models": {"oak": CUBE | {"size": -1}}}, "$.models.oak: Cube.size"),
        ({"type": "Instances", "model": "oka"}, {"models": {"oak": CUBE}}, "did you mean 'oak'?"),
        ({"type": "Instances", "model": CUBE, "transforms": [1]}, {}, "$.shapes[1]: Instances."),
        (include("gone.vox"), {}, "gone.vox: cannot read"),
        (include("a.vox", options={"fram": 1}), {}, "did you mean 'frame'?"),
        (include("a.json"), {}, "includes itself"),
        (
            {"type": "Instances", "model": "ring"},
            {"models": {"ring": {"type": "Instances", "model": "ring"}}},
            "the model 'ring' contains itself",
        ),
    ],
)
def test_mistakes_in_the_content(write, shape, keys, message):
    path = write(CUBE, shape, **keys)
    with pytest.raises(iso.IsoglError) as caught:
        iso.load(path)
    assert str(caught.value).startswith(f"{path}: $")
    assert message in str(caught.value)


def test_a_mistake_in_an_included_file_names_both(write):
    write(CUBE | {"size": -1}, name="b.json")
    with pytest.raises(
        iso.IsoglError, match=r"a\.json: \$\.shapes\[0\]: .*b\.json: \$\.shapes\[0\]"
    ):
        iso.load(write(include("b.json")))


@pytest.mark.parametrize("placement", [{}, {"pos": [1, 0, 0]}])
def test_includes_that_double_are_refused_before_anything_is_made(write, placement):
    path = write(CUBE, name="0.json")
    for level in range(1, 31):
        path = write(*[include(path.name, **placement)] * 2, name=f"{level}.json")
    with pytest.raises(iso.IsoglError, match="more than the limit"):
        iso.load(path)


def test_includes_may_not_nest_without_end(write):
    path = write(CUBE, name="0.json")
    for level in range(1, 70):
        path = write(include(path.name), name=f"{level}.json")
    with pytest.raises(iso.IsoglError, match="levels of models and included files"):
        iso.load(path)


def test_a_scene_file_takes_no_options(write):
    with pytest.raises(iso.IsoglError, match="a scene file has no option 'time'"):
        iso.load(write(CUBE), time=1)


def test_the_arrays_of_included_files_count_toward_the_limit(write, tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", np.ones((20, 20, 20)))
    monkeypatch.setattr("isogl.limits.FILE_BYTES", 200_000)
    assert len(iso.load(write(*[include("a.npy")] * 5))) == 5
    with pytest.raises(iso.IsoglError, match="bytes of arrays and images are more than"):
        iso.load(write(*(include("a.npy", options={"threshold": n}) for n in range(5))))
