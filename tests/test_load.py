import os
import struct
import zipfile
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import isogl as iso
from isogl.formats.options import OPTIONS
from isogl.formats.source import read_bytes, recording

RAMP = np.arange(24.0).reshape(2, 3, 4)
SIXTEEN_BITS = np.array([[0, 255], [256, 65535]], np.uint16)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refused(path, cause, **options):
    with pytest.raises(iso.IsoglError, match=f"^{path}: .*{cause}") as caught:
        iso.load(path, **options)
    assert str(caught.value).count(f"{path}:") == 1


def test_shapes_and_scenes():
    cube = iso.Cube((0, 0, 0), 1, "red")
    scene = iso.load(cube)
    assert iso.load(scene) is scene
    assert scene.shapes() == iso.load([cube]).shapes() == iso.load(iter([cube])).shapes() == [cube]
    assert len(iso.load([])) == 0
    for source in (None, 5, {}, b"a.vox", [cube, 5], [[1, 2], [3]]):
        with pytest.raises(iso.IsoglError):
            iso.load(source)
    with pytest.raises(iso.IsoglError, match="no option 'frame'"):
        iso.load(scene, frame=1)


def test_what_is_no_readable_file_is_refused(tmp_path):
    (tmp_path / "folder.vox").mkdir()
    (tmp_path / "notes.txt").write_text("hello")
    refused("absent.npy", "No such file")
    refused("folder.vox", "a folder")
    refused("notes.txt", r"suffix \.txt is unknown; isogl reads \.vox, ")
    refused("a\0.png", "null character")
    refused("a.vox", "no option 'key'; it takes frame", key="a")
    with pytest.raises(iso.IsoglError, match="5 bytes are more than the limit of 4"):
        read_bytes("notes.txt", 4)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting():
    os.mkfifo("pipe.csv")
    refused("pipe.csv", "a pipe")


def test_every_file_that_is_read_is_recorded(tmp_path):
    Image.fromarray(SIXTEEN_BITS).save("Höhe 1.PNG")
    Image.new("RGB", (5, 5), "red").save("colours.jpg")
    with recording() as outer:
        scene = iso.load("Höhe 1.PNG", colors="colours.jpg")
    assert outer == scene.sources == {tmp_path / "Höhe 1.PNG", tmp_path / "colours.jpg"}


def test_options_parse_from_text():
    parsers = {option.name: option.parse for option in OPTIONS}
    assert parsers["range"]("-5,") == (-5, None)
    assert parsers["spacing"]("1, 2,.5") == (1, 2, 0.5)
    with pytest.raises(iso.IsoglError, match="'x' is not a whole number"):
        parsers["frame"]("x")


def test_numpy_files():
    np.save("a.npy", np.asfortranarray(RAMP.astype(">f4")))
    np.savez_compressed("one.npz", ct=RAMP, spacing=[1, 2, 3], notes=[["a", "b"]])
    np.savez("two.npz", ct=RAMP, land=RAMP[0])
    assert np.array_equal(iso.load("a.npy")[0].values, RAMP)
    assert np.array_equal(iso.load("one.npz")[0].values, RAMP)
    assert np.array_equal(iso.load("two.npz", key="land")[0].heights, RAMP[0])
    refused("two.npz", r"several arrays, \['ct', 'land'\]")
    refused("two.npz", "no array 'sea'", key="sea")
    refused("a.npy", "'key' is for .npz", key="ct")


def test_nothing_is_unpickled():
    np.save("a.npy", np.full((2, 2), {}))
    refused("a.npy", "pickled Python objects")


def test_vast_declared_sizes_are_refused(tmp_path):
    with zipfile.ZipFile("a.npz", "w") as archive, archive.open("a.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (0, 10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, header)
    refused("a.npz", "more than the limit")

    png = bytearray(imagecodecs.png_encode(SIXTEEN_BITS))
    png[16:24] = struct.pack(">II", 20_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    refused("a.png", "more than the limit")

    tifffile.imwrite("a.tif", SIXTEEN_BITS, metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength"):
            tiff.pages.first.tags[tag].overwrite(10**6)
    refused("a.tif", "more than the limit")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_16_bit_png_keeps_four_distinct_values(tmp_path, channels):
    pixels = np.repeat(SIXTEEN_BITS[..., None], channels, 2)
    if channels in (2, 4):
        pixels[..., -1] = 65535
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    scene = iso.load("a.png")
    hits = scene.pick(np.mgrid[-64:64:2, -32:64:2].reshape(2, -1).T)
    assert {hit.index: hit.value for hit in hits if hit} == dict(np.ndenumerate(SIXTEEN_BITS))


def test_a_colour_png_gives_its_brightness_and_clear_pixels_are_holes():
    pixels = np.array([[(255, 0, 0, 255), (7, 7, 7, 255), (9, 9, 9, 0)]], np.uint8)
    Image.fromarray(pixels).save("rgba.png")
    Image.fromarray(pixels).quantize().save("palette.png")
    for path in ("rgba.png", "palette.png"):
        assert np.array_equal(iso.load(path)[0].heights, [[76, 7, np.nan]], equal_nan=True)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
@pytest.mark.parametrize(
    "layout",
    [{}, {"compression": "lzw", "predictor": True}, {"tile": (16, 16), "byteorder": ">"}],
)
def test_tiffs_keep_their_precision_and_their_no_data_tag(dtype, layout):
    heights = (np.random.default_rng(0).normal(0, 100, (20, 30)) + 0.5).astype(dtype)
    heights[3, 4] = -1234
    tifffile.imwrite("a.tif", heights, extratags=[(42113, "s", 0, "-1234")], **layout)
    expected = np.where(heights == -1234, np.nan, heights)
    assert np.array_equal(iso.load("a.tif")[0].heights, expected, equal_nan=True)


@pytest.mark.parametrize("mark", ["", "nan", "None", "-1.#INF", "1.#QNAN", "-1.797693e+308"])
def test_a_no_data_tag_that_is_no_height_masks_none(mark):
    tifffile.imwrite("a.tif", RAMP[0].astype("f4"), extratags=[(42113, "s", 0, mark)])
    assert np.array_equal(iso.load("a.tif")[0].heights, RAMP[0])


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_a_tiffs_own_mask_makes_holes(dtype):
    heights = np.arange(1, 601).reshape(20, 30).astype(dtype)
    is_known = heights % 7 > 0
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(heights, metadata=None, extratags=[(42113, "s", 0, "1")])
        tiff.write(is_known, metadata=None, subfiletype=4, photometric="mask")
    expected = np.where(is_known & (heights != 1), heights, np.nan)
    assert np.array_equal(iso.load("a.tif")[0].heights, expected, equal_nan=True)


def test_a_tiff_of_one_band_is_a_heightmap_wherever_its_axis_is():
    for heights in (RAMP[:1], RAMP[0, :2, :, None]):
        tifffile.imwrite("a.tif", heights, photometric="minisblack")
        assert np.array_equal(iso.load("a.tif")[0].heights, heights.squeeze())


def test_a_tiff_stack_is_a_volume_and_bands_are_refused():
    tifffile.imwrite("stack.tif", RAMP, photometric="minisblack")
    assert np.array_equal(iso.load("stack.tif")[0].values[:, :, 1], RAMP[1])
    tifffile.imwrite("bands.tif", RAMP, photometric="minisblack", planarconfig="contig")
    refused("bands.tif", "4 bands")


@pytest.mark.parametrize(
    ("name", "shape", "limits"),
    [
        ("heightmaps/heightfield.png", (1024, 1024), (6312, 63555)),
        ("heightmaps/heightmap_bowl.png", (129, 129), (0, 254)),
        ("heightmaps/dem_squared.tif", (129, 129), (65, 318)),
        ("arrays/stent.npz", (256, 128, 128), (62, 2000)),
    ],
)
def test_the_corpus(shared, name, shape, limits):
    grid = iso.load(shared / "corpus" / name)[0]
    assert grid.stored[grid.CELLS].shape == shape
    assert tuple(map(round, grid.legend[1:])) == limits
