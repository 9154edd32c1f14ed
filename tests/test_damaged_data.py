"""A cut or mutated file gives a Scene or an IsoglError that names it, and nothing else."""

import io
import random

import imagecodecs
import numpy as np
import pytest
import tifffile
from vox_files import attributes, chunk, group, ints, model, shape, transform, vox

import isogl as iso

HEIGHTS = np.arange(1, 321).reshape(16, 20) ** 2 % 1000
NO_DATA = [(42113, "s", 0, "-9999")]


def written(write, *arguments, **options):
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


VALID = {
    "graph.vox": vox(
        model((3, 2, 2), [(0, 0, 0, 1), (2, 1, 1, 2)]) + model((1, 1, 1), [(0, 0, 0, 3)]),
        transform(0, 1) + group(1, 2, 4) + transform(4, 3, layer=0) + shape(3, (0, 0), (1, 2)),
        transform(2, 3, {"_t": "5 -6 7", "_r": 17}, {"_f": 3}),
        chunk(b"LAYR", ints(0) + attributes(_hidden=0) + ints(-1)),
        chunk(b"MATL", ints(2) + attributes(_type="_glass", _trans=0.5)),
    ),
    "volume.npy": written(np.save, HEIGHTS[:2].reshape(2, 4, 5).astype("f4")),
    "stored.npz": written(np.savez, a=HEIGHTS[:2, :3], b=[1]),
    "deflated.npz": written(np.savez_compressed, HEIGHTS[:4].astype("i2")),
    "grey.png": imagecodecs.png_encode(HEIGHTS[:4].astype("u2")),
    "strips.tif": written(tifffile.imwrite, HEIGHTS[:2].astype("f4"), extratags=NO_DATA),
    "tiles.tif": written(
        tifffile.imwrite, HEIGHTS.astype("i2"), tile=(16, 16), compression="zlib", metadata=None
    ),
    "lzw.tif": written(
        tifffile.imwrite, HEIGHTS[:2].astype("f4"), compression="lzw", predictor=True
    ),
    "stack.tif": written(tifffile.imwrite, HEIGHTS[:2].reshape(2, 4, 5).astype("u1"), imagej=True),
    "sheet.csv": b'\xef\xbb\xbfTitle;;\r\n;"a";b\r\n0;1,5;-2\r\n1;;1.004,5\r\n2;NA;1e3\r\n',
    "frame.csv": b",0,1,2\n0,1.5,2,3\n1,4,,6\n2,7,8,9\n",
}


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        place = rng.randrange(len(data))
        new = rng.choice([rng.randbytes(1), b"\0", b"\xff" * 4, bytes([rng.choice(data)]), b""])
        data[place : place + rng.choice([len(new), len(new), len(new), 1])] = new
    return bytes(data)


def outcome(path, data):
    """The scene, once it has been measured and picked; or None if the file is refused."""
    path.write_bytes(data)
    try:
        scene = iso.load(path)
    except iso.IsoglError as error:
        assert str(error).startswith(f"{path}: ")
        return None
    assert np.isfinite(scene.bounds).all()
    scene.pick((0, 8))
    return scene


@pytest.mark.parametrize("name", VALID)
def test_a_cut_file_is_refused_or_has_lost_nothing(tmp_path, name):
    data = VALID[name]
    whole = outcome(tmp_path / name, data).shapes()
    for length in range(0, len(data), 1 + len(data) // 150):
        scene = outcome(tmp_path / name, data[:length])
        # Text has no mark at its end, so a shorter grid is as valid as a longer one.
        assert scene is None or name.endswith(".csv") or scene.shapes() == whole


def test_a_cycle_of_tiff_pages_is_refused(tmp_path):
    data = bytearray(VALID["tiles.tif"])
    link = 10 + 12 * data[8]  # after the first page's tags
    data[link : link + 4] = data[4:8]
    (tmp_path / "a.tif").write_bytes(data)
    with pytest.raises(iso.IsoglError, match="cycle"):
        iso.load(tmp_path / "a.tif")


@pytest.mark.parametrize("name", VALID)
def test_a_mutated_file_is_a_scene_or_is_refused(tmp_path, name):
    rng = random.Random(name)
    outcomes = [outcome(tmp_path / name, mutated(VALID[name], rng)) for _ in range(150)]
    assert None in outcomes
