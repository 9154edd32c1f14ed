"""Whatever a Tiled file holds, the result is a scene or an IsoglError."""

import random
import re
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from tiled_files import SHEET, encoded, json_layer, layer, noise, save, tmj, tmx

import isogl as iso

NUMBERS = [
    "0",
    "-1",
    "1e308",
    "1e-320",
    "nan",
    "0.5",
    "4294967295",
    "2147483648",
    "9" * 30,
    "",
    "x",
]


def data_layer(text, coding='encoding="csv"', side=2):
    return f'<layer name="g" width="{side}" height="{side}"><data {coding}>{text}</data></layer>'


def full_tmx(folder):
    detail = """<tileoffset x="1" y="2"/><tile id="0"><properties>
        <property name="n" type="int" value="3"/></properties>
        <animation><frame tileid="1" duration="50"/>
        <frame tileid="2" duration="70"/></animation></tile>"""
    (folder / "set.tsx").write_text(
        SHEET.format(detail).replace("name", 'margin="0" spacing="0" name')
    )
    (folder / "t.tx").write_text(
        '<template><tileset firstgid="1" source="set.tsx"/><object gid="2" width="9"/></template>'
    )
    chunk = f'<chunk x="-2" y="4" width="2" height="2">{encoded([1, 2, 3, 0], "zstd")}</chunk>'
    body = f"""<group name="a" offsetx="2" opacity="0.5" tintcolor="#ff8000">{layer()}
        {data_layer(chunk, 'encoding="base64" compression="zstd"')}</group>
        <imagelayer repeatx="1" offsety="3"><image source="sheet.png" trans="ff0000"/></imagelayer>
        <objectgroup><object id="1" template="t.tx" x="3" y="4" rotation="10" height="5"/>
        <object x="1" y="2"><polygon points="0,0 4,1 2,5"/></object></objectgroup>"""
    return tmx(folder, body, '<tileset firstgid="1" source="set.tsx"/>')


def full_tmj(folder):
    things = [
        {"gid": 1, "x": 3, "y": 4, "width": 8, "height": 9},
        {"x": 1, "y": 1, "ellipse": True},
    ]
    layers = [
        json_layer(x=1, offsety=2),
        json_layer(encoded([1, 2, 3, 0], "gzip"), encoding="base64", compression="gzip"),
        {"type": "group", "layers": [{"type": "objectgroup", "objects": things}]},
    ]
    part = {"tiles": [{"id": 5, "image": "sheet.png", "x": 1, "width": 9}]}
    return tmj(folder, layers, part, orientation="staggered", staggeraxis="x")


def damaged(data, rng):
    at = rng.randrange(len(data))
    numbers = list(re.finditer(rb"\d+", data))
    number = rng.choice(numbers)
    renumbered = data[: number.start()] + rng.choice(NUMBERS).encode() + data[number.end() :]
    changed = data[:at] + rng.randbytes(1) + data[at + 1 :]
    return rng.choice(
        [data[:at], data[:at] + data[at + rng.randrange(40) :], changed, *[renumbered] * 3]
    )


@pytest.mark.parametrize(
    ("make", "name"),
    [(full_tmx, name) for name in ("map.tmx", "set.tsx", "t.tx", "sheet.png")]
    + [(full_tmj, "map.tmj")],
)
def test_a_damaged_file_gives_a_scene_or_an_error(tmp_path, make, name):
    path, rng = make(tmp_path), random.Random(name)
    assert iso.render(path).any()
    intact = (tmp_path / name).read_bytes()
    for _ in range(150):
        (tmp_path / name).write_bytes(damaged(intact, rng))
        with suppress(iso.IsoglError):
            scene = iso.load(path, objects=True)
            scene.pick((16, 4))
            iso.render(scene, (16, 16))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"orientation": "orthogonal"}, "'orthogonal'; isogl draws only isometric and staggered"),
        ({"orientation": "hexagonal"}, "'hexagonal'"),
        ({"tilewidth": 0}, "tilewidth"),
        ({"tilesets": '<tileset firstgid="1" source="gone.tsx"/>'}, "gone.tsx: cannot read"),
        ({"tilesets": '<tileset firstgid="1" source="map.tmx"/>'}, "no Tiled tileset, but a 'map'"),
        ({"tilesets": SHEET.format("").replace("sheet.png", "gone.png")}, "gone.png: cannot read"),
        ({"tilesets": SHEET.format("").replace("sheet.png", "map.tmx")}, "not an image"),
        ({"body": layer((1, 2, 3))}, "layer 'ground': 2x2 cells .* only 3"),
        (
            {"body": layer((1, 2, 3, 4))},
            "layer 'ground': it uses the tile 4, which is in no tileset",
        ),
        ({"body": data_layer("1;2;3;0")}, "between commas"),
        ({"body": data_layer("1,2,-3,0")}, "between commas.*'-3'"),
        ({"body": data_layer("1,2,4294967297,0")}, "between commas.*'4294967297'"),
        (
            {"body": data_layer("AAAA", 'encoding="base64" compression="zlib"')},
            "zlib data is damaged",
        ),
        ({"body": data_layer("AAAA", 'encoding="base64" compression="lzma"')}, "lzma"),
        ({"body": data_layer("1", side=10**9)}, "cells in a map are more than the limit"),
        ({"body": "<group>" * 70 + "</group>" * 70}, "levels of groups"),
        ({"body": "<group>" * 50_000 + "</group>" * 50_000}, "nests deeper"),
        ({"body": "<layer/>" * 10_001}, "layers are more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_file_and_the_cause(tmp_path, changes, cause):
    with pytest.raises(iso.IsoglError, match=f"map.tmx: .*{cause}"):
        iso.load(tmx(tmp_path, **changes))


def test_a_template_that_is_made_from_itself(tmp_path):
    (tmp_path / "loop.tx").write_text('<template><object template="loop.tx"/></template>')
    with pytest.raises(iso.IsoglError, match=r"loop\.tx: a template cannot"):
        iso.load(tmx(tmp_path, '<objectgroup><object template="loop.tx"/></objectgroup>'))


def test_xml_entities_are_refused(tmp_path):
    path = tmx(tmp_path, layer(name="&a;"))
    path.write_text(path.read_text().replace("<map", '<!DOCTYPE map [<!ENTITY a "b">]><map'))
    with pytest.raises(iso.IsoglError, match="entities"):
        iso.load(path)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_a_compression_bomb_is_not_unpacked(tmp_path, compression):
    bomb = encoded(np.zeros(2**23, "<u4"), compression)
    path = tmx(tmp_path, data_layer(bomb, f'encoding="base64" compression="{compression}"'))
    iso.load(tmx(tmp_path, name="imports.tmx"))
    tracemalloc.start()
    try:
        with pytest.raises(iso.IsoglError, match="the data holds more"):
            iso.load(path)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_a_sheet_of_countless_tiles_is_refused(tmp_path):
    save(tmp_path / "fine.png", noise(600, 600))
    tileset = '<tileset tilewidth="1" tileheight="1"><image source="fine.png"/></tileset>'
    with pytest.raises(iso.IsoglError, match="360,000 tiles"):
        iso.load(tmx(tmp_path, tilesets=tileset))
