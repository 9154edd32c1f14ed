import base64
import json

import numpy as np
import pytest
from tiled_files import (
    BLUE,
    COMPRESSORS,
    GREEN,
    RED,
    SHEET,
    H,
    block,
    encoded,
    json_layer,
    layer,
    noise,
    save,
    solid,
    tmj,
    tmx,
)

import isogl as iso
from isogl.formats.source import recording


def color_at(scene, x, y):
    return tuple(iso.render(scene, (1, 1), scene.projection.panned(-x, -y))[0, 0].tolist())


def painted(scene):
    """A scene's picture, and the screen point of its top left corner."""
    corner = scene[0].screen_extent(scene.projection.view)[:2]
    return iso.render(scene), tuple(corner.round(3).tolist())


def same_picture(first, second):
    return np.array_equal(iso.render(first), iso.render(second))


def collection(folder, pixels, attributes="", tile="", inner=""):
    save(folder / "art.png", pixels)
    return (
        f'<tileset firstgid="1" name="art" {attributes}>{inner}'
        f'<tile id="0" {tile}><image source="art.png"/></tile></tileset>'
    )


def test_a_map_lies_where_tiled_has_it(tmp_path):
    scene = iso.load(tmx(tmp_path))
    assert scene.projection == iso.Projection((16, 0), 16, 8, 8)
    assert [color_at(scene, *at) for at in [(16, 4), (24, 8), (8, 8)]] == [RED, GREEN, BLUE]
    assert iso.render(scene).shape == (12, 30, 4)  # a diamond's tips are clear


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_base64_gives_the_same_map_as_csv(tmp_path, compression):
    gids = 1, 2 | H, 3, 0
    text = encoded(gids, compression)
    data = f'<data encoding="base64" compression="{compression}">\n   {text}\n  </data>'
    xml = tmx(tmp_path, f'<layer name="ground" width="2" height="2">{data}</layer>', name="b.tmx")
    in_json = tmj(tmp_path, [json_layer(text, encoding="base64", compression=compression)])
    assert iso.load(xml)[0] == iso.load(in_json)[0] == iso.load(tmx(tmp_path, layer(gids)))[0]


def test_xml_tiles_and_json_lists_give_the_same_map_as_csv(tmp_path):
    data = '<data><tile gid="1"/><tile gid="2"/><tile gid="3"/><tile/></data>'
    xml = tmx(tmp_path, f'<layer name="ground" width="2" height="2">{data}</layer>', name="x.tmx")
    in_json = tmj(tmp_path, [json_layer()], name="map.json")
    assert iso.load(xml)[0] == iso.load(in_json)[0] == iso.load(tmx(tmp_path))[0]


def test_files_as_windows_saves_them(tmp_path):
    clean = tmx(tmp_path)
    (folder := tmp_path / "jeux de tuiles é").mkdir()
    sheet = {"name": "sheet", "tilewidth": 16, "tileheight": 8, "image": "..\\sheet.png"}
    (folder / "SET.TSJ").write_text(json.dumps(sheet), "utf-8-sig")
    reference = '<tileset firstgid="1" source="jeux de tuiles é\\SET.TSJ"/>'
    path = tmx(tmp_path, tilesets=reference, name="MAP.TMX")
    path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    with recording() as files:
        assert iso.load(path)[0] == iso.load(clean)[0]
    assert {"MAP.TMX", "SET.TSJ", "sheet.png"} <= {file.name for file in files}


def test_margin_spacing_offset_and_colour_key(tmp_path):
    sheet = noise(2 + 16 + 3 + 16 + 2, 12)
    sheet[4, 25] = 255, 0, 255, 255
    save(tmp_path / "keyed.png", sheet[..., :3])
    tileset = (
        '<tileset firstgid="7" tilewidth="16" tileheight="8" margin="2" spacing="3">'
        '<tileoffset x="-3" y="5"/><image source="keyed.png" trans="ff00ff"/></tileset>'
    )
    picture, corner = painted(iso.load(tmx(tmp_path, layer((8, 0, 0, 0)), tileset)))
    sheet[4, 25] = 0
    assert np.array_equal(picture, sheet[2:10, 21:37])
    assert corner == (5, 5)


def test_a_sheet_that_has_grown_leaves_the_next_tileset_its_gids(tmp_path):
    tilesets = SHEET.format("") + SHEET.format("").replace('"1"', '"2"')
    scene = iso.load(tmx(tmp_path, layer((1, 2, 4, 0)), tilesets))
    assert [color_at(scene, *at) for at in [(16, 4), (24, 8), (8, 8)]] == [RED, RED, BLUE]


def test_an_embedded_image(tmp_path):
    clean = tmx(tmp_path)
    data = base64.b64encode((tmp_path / "sheet.png").read_bytes()).decode()
    image = f'<image format="png"><data encoding="base64">{data}</data></image>'
    tileset = SHEET.format("").replace('<image source="sheet.png"/>', image)
    assert same_picture(tmx(tmp_path, tilesets=tileset, name="e.tmx"), clean)


def test_a_tile_shows_its_rectangle_of_an_image(tmp_path):
    tileset = collection(tmp_path, art := noise(40, 30), tile='x="5" y="3" width="16" height="20"')
    picture, corner = painted(iso.load(tmx(tmp_path, layer((1, 0, 0, 0)), tileset)))
    assert np.array_equal(picture, art[3:23, 5:21])
    assert corner == (8, -12)


@pytest.mark.parametrize(
    ("mode", "shape", "corner"),
    [("stretch", (8, 16), (8, 0)), ("preserve-aspect-fit", (8, 8), (12, 0))],
)
def test_tiles_are_drawn_at_the_grids_size_on_request(tmp_path, mode, shape, corner):
    tileset = collection(tmp_path, solid(RED, 32, 32), f'tilerendersize="grid" fillmode="{mode}"')
    picture, found = painted(iso.load(tmx(tmp_path, layer((1, 0, 0, 0)), tileset)))
    assert (picture.shape[:2], found) == (shape, corner)


def test_groups_add_offsets_and_multiply_opacity_and_tint(tmp_path):
    inner = layer((1, 0, 0, 0), attributes='offsetx="3" opacity="0.5" tintcolor="#80ffff"')
    group = f'<group name="g" offsetx="1" offsety="-2" tintcolor="#80808080">{inner}</group>'
    scene = iso.load(tmx(tmp_path, group, backgroundcolor="#00ff00"))
    assert painted(scene)[1] == (13, -2)
    assert color_at(scene, 20, 2) == pytest.approx((64, 0, 0, 64), abs=2)


def test_hidden_layers_can_be_shown_even_if_they_share_a_name(tmp_path):
    path = tmx(tmp_path, layer((1, 0, 0, 0)) + layer((2, 0, 0, 0), attributes='visible="0"'))
    assert color_at(iso.load(path), 16, 4) == RED
    assert color_at(iso.load(path, shown=["ground"]), 16, 4) == GREEN
    assert color_at(iso.load(path, hidden=["ground"]), 16, 4) == (0, 0, 0, 0)


def test_an_infinite_map_takes_chunks_of_any_size_anywhere(tmp_path):
    chunks = [(-17, -1, [1, 2, 3, 1]), (10**6, 5, [0, 0, 0, 2]), (48, 0, [0] * 4)]
    chunks = [{"x": x, "y": y, "width": 2, "height": 2, "data": data} for x, y, data in chunks]
    layers = [json_layer(None, chunks=chunks), json_layer(None, name="empty", chunks=[])]
    tilemap = iso.load(tmj(tmp_path, layers, infinite=True))[0]
    cells = [(-17, -1), (-16, -1), (-17, 0), (-16, 0), (10**6 + 1, 6)]
    assert [tilemap.tile_at("ground", cell).gid for cell in cells] == [1, 2, 3, 1, 2]
    assert np.count_nonzero(tilemap.tiles) == 5
    assert tilemap.tile_at("empty", (0, 0)) is None


def test_picks_on_a_staggered_map(tmp_path):
    ground = json_layer([1] * 16, width=4, height=4)
    save(tmp_path / "big.png", block(RED))
    size = {"tilewidth": 64, "tileheight": 32}
    scene = iso.load(
        tmj(tmp_path, [ground], {"image": "big.png", **size}, orientation="staggered", **size)
    )
    hits = scene.pick([(128, 32), (98, 18)])
    assert [hit.value.cell for hit in hits] == [(1, 1), (1, 0)]
    assert [hit.cell[:2] for hit in hits] == [(2, -1), (1, -1)]


def test_properties_have_their_types(tmp_path):
    detail = """<tile id="1" class="lawn"><properties>
        <property name="cost" type="int" value="3"/><property name="wet" type="bool" value="false"/>
        <property name="note">two&#10;lines</property><property name="code" value="007"/>
        <property name="body" type="class"><properties>
            <property name="mass" type="float" value="1.5"/></properties></property>
        </properties></tile>"""
    tile = iso.load(tmx(tmp_path, tilesets=SHEET.format(detail))).pick((24, 8)).value
    assert (tile.layer, tile.tileset, tile.id, tile.gid, tile.kind) == (
        "ground",
        "sheet",
        1,
        2,
        "lawn",
    )
    expected = {"cost": 3, "wet": False, "note": "two\nlines", "code": "007", "body": {"mass": 1.5}}
    assert repr(tile.properties) == repr(expected)


def test_old_json_keeps_tiles_and_properties_in_dicts(tmp_path):
    animation = {
        "0": {"animation": [{"tileid": 2, "duration": 100}, {"tileid": 1, "duration": 50}]}
    }
    old = {"tiles": animation, "tileproperties": {"0": {"solid": "yes"}}}
    path = tmj(tmp_path, [json_layer()], old, properties={"title": "Old"})
    scene = iso.load(path)
    assert scene.pick((16, 4)).value.properties == {"solid": "yes"}
    assert (scene[0].properties, scene[0].frame_times()) == ({"title": "Old"}, ([0, 0.1], 0.15))
    assert (color_at(scene, 16, 4), color_at(iso.load(path, time=0.12), 16, 4)) == (BLUE, GREEN)


@pytest.mark.parametrize(
    ("tileset", "item", "header", "change", "corner"),
    [
        ("", 'gid="1"', {}, lambda art: art, (19, -8)),
        ("", f'gid="{1 | H}"', {}, np.fliplr, (19, -8)),
        ("", 'gid="1" width="20" height="20"', {}, lambda art: art.repeat(2, 1), (14, -8)),
        ("", 'gid="1" rotation="90"', {}, lambda art: np.rot90(art, -1), (24, 7)),
        ('objectalignment="topright"', 'gid="1"', {}, lambda art: art, (14, 12)),
        ("", 'gid="1"', {"orientation": "staggered"}, lambda art: art, (16, -12)),
    ],
)
def test_a_tile_object(tmp_path, tileset, item, header, change, corner):
    tileset = collection(tmp_path, art := noise(10, 20), tileset)
    body = f'<objectgroup><object {item} x="16" y="8"/><object gid="1" visible="0"/></objectgroup>'
    picture, found = painted(iso.load(tmx(tmp_path, body, tileset, **header)))
    assert np.array_equal(picture, change(art))
    assert found == corner


@pytest.mark.parametrize(("order", "top"), [("topdown", RED), ("index", GREEN)])
def test_objects_are_painted_in_their_layers_order(tmp_path, order, top):
    items = '<object gid="1" x="9" y="9"/><object gid="2" x="8" y="8"/>'
    scene = iso.load(tmx(tmp_path, f'<objectgroup draworder="{order}">{items}</objectgroup>'))
    assert color_at(scene, 16, 4) == top


@pytest.mark.parametrize(
    "tilesets", [SHEET.format(""), '<tileset firstgid="9" source="set.tsx"/>', ""]
)
def test_an_object_takes_from_its_template_what_it_does_not_say(tmp_path, tilesets):
    (tmp_path / "set.tsx").write_text(SHEET.format(""))
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/chest.tx").write_text(
        '<template><tileset firstgid="1" source="../set.tsx"/>'
        '<object name="chest" type="loot" gid="3" width="32" height="16"><properties>'
        '<property name="gold" value="1"/><property name="lock" value="iron"/>'
        "</properties></object></template>"
    )
    own = '<properties><property name="gold" value="9"/></properties>'
    body = (
        f'<objectgroup><object template="parts/chest.tx" x="16" y="16">{own}</object></objectgroup>'
    )
    scene = iso.load(tmx(tmp_path, body, tilesets))
    hit = scene.pick((4, 8))
    assert color_at(scene, 4, 8) == BLUE
    assert (hit.value.object.name, hit.value.kind) == ("chest", "loot")
    assert hit.value.properties == {"gold": "9", "lock": "iron"}
    scene.update(0, hit.index, tiles=0)
    assert scene.pick((4, 8)) is None


def test_shape_objects_are_kept_but_drawn_only_on_request(tmp_path):
    body = """<objectgroup name="marks" color="#0000ff">
        <object name="start" x="4" y="12"><point/></object>
        <object x="0" y="0" width="16" height="8"/>
        <object x="0" y="0" width="8" height="8"><ellipse/></object>
        <object x="8" y="8"><polyline points="0,0 8,0"/></object></objectgroup>"""
    path = tmx(tmp_path, layer((1, 1, 1, 1)) + body)
    plain, outlined = iso.load(path), iso.load(path, objects=True)
    start = next(item for item in plain[0].layers[1].objects if item.name == "start")
    assert (len(plain), start.pos) == (1, (0.5, 1.5))
    assert (color_at(plain, 28, 6), color_at(outlined, 28, 6)) == (RED, BLUE)
    assert (color_at(plain, 20, 10), color_at(outlined, 20, 10)) == (RED, BLUE)
    assert len(iso.load(path, objects=True, hidden=["marks"])) == 1


def test_an_image_layer_is_placed_from_the_maps_top_left_and_may_repeat(tmp_path):
    save(tmp_path / "sky.png", art := noise(5, 3))
    body = '<imagelayer offsetx="10" offsety="2" {}><image source="sky.png"/></imagelayer>'
    body += "<imagelayer/>"
    picture, corner = painted(iso.load(tmx(tmp_path, body.format(""))))
    assert (picture.tolist(), corner) == (art.tolist(), (10, 2))
    picture, corner = painted(iso.load(tmx(tmp_path, body.format('repeatx="1"'))))
    assert (picture.tolist(), corner) == (np.tile(art, (1, 9, 1))[:, :42].tolist(), (0, 2))


def test_a_map_is_saved_in_a_scene_file(tmp_path):
    body = layer() + '<objectgroup><object gid="2" x="5" y="9" rotation="20"/></objectgroup>'
    scene = iso.load(tmx(tmp_path, body, orientation="staggered"))
    scene.save(tmp_path / "level.isogl")
    assert iso.load(tmp_path / "level.isogl")[0] == scene[0]


def test_a_missing_image_of_a_collection_matters_only_if_it_is_used(tmp_path):
    images = (
        '<tile id="0"><image source="sheet.png"/></tile><tile id="1"><image source="gone.png"/>'
    )
    tileset = f'<tileset firstgid="1" name="things">{images}</tile></tileset>'
    assert iso.render(tmx(tmp_path, layer((1, 0, 0, 1)), tileset)).any()
    with pytest.raises(iso.IsoglError, match=r"'ground': the tile 2 .*gone\.png is missing"):
        iso.load(tmx(tmp_path, layer((1, 0, 0, 2)), tileset))


def test_numbers_may_be_spelt_as_people_type_them(tmp_path):
    path = tmx(tmp_path, layer(attributes='opacity=".2" offsetx="+3" offsety=" 4. "'))
    (ground,) = iso.load(path)[0].layers
    assert (ground.tint[3], ground.offset) == (51, (3, 4))
    body = (
        '<properties><property name="a" type="float" value=".5"/>'
        '<property name="b" type="int" value="007"/></properties>'
        + layer(["01", "\r\n 2", "3 ", "00"])
        + '<objectgroup><object><polyline points="0,0 +8,.0"/></object></objectgroup>'
    )
    tilemap, outline = iso.load(tmx(tmp_path, body), objects=True).shapes()
    assert (tilemap.properties, tilemap.tiles.tolist()) == ({"a": 0.5, "b": 7}, [1, 2, 3, 0, 0])
    assert np.allclose(outline.end - outline.start, (1, 0, 0))


def test_an_animation_that_lacks_a_frame_matters_only_if_it_is_used(tmp_path):
    frames = '<frame tileid="1" duration="9"/><frame tileid="40" duration="9"/>'
    tileset = SHEET.format(f'<tile id="2"><animation>{frames}</animation></tile>')
    assert iso.render(tmx(tmp_path, layer((1, 2, 0, 1)), tileset)).any()
    with pytest.raises(iso.IsoglError, match="the tile 3 is used, but tile 41 of its animation"):
        iso.load(tmx(tmp_path, tilesets=tileset))
