"""Small .vox files, chunk by chunk."""

import struct

import numpy as np


def ints(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def chunk(name, content=b"", children=b""):
    return name + ints(len(content), len(children)) + content + children


def attributes(**pairs):
    texts = [str(text).encode() for pair in pairs.items() for text in pair]
    return ints(len(pairs)) + b"".join(ints(len(text)) + text for text in texts)


def model(size, voxels):
    content = ints(len(voxels)) + np.array(voxels, np.uint8).tobytes()
    return chunk(b"SIZE", ints(*size)) + chunk(b"XYZI", content)


def transform(number, child, *keyframes, layer=-1, **own):
    keyframes = [attributes(**keyframe) for keyframe in keyframes or [{}]]
    links = ints(child, -1, layer, len(keyframes))
    return chunk(b"nTRN", ints(number) + attributes(**own) + links + b"".join(keyframes))


def group(number, *children):
    return chunk(b"nGRP", ints(number) + attributes() + ints(len(children), *children))


def shape(number, *models):
    """Each model is a number, or a number and the time of its keyframe."""
    keys = [ints(m) + attributes() if isinstance(m, int) else _keyed(*m) for m in models]
    return chunk(b"nSHP", ints(number) + attributes() + ints(len(keys)) + b"".join(keys))


def _keyed(model, time):
    return ints(model) + attributes(_f=time)


def instances(*placed):
    """A graph with one instance for each model and keyframe."""
    numbers = range(2, 2 + 2 * len(placed), 2)
    nodes = [
        transform(n, n + 1, keyframe) + shape(n + 1, model)
        for n, (model, keyframe) in zip(numbers, placed, strict=True)
    ]
    return transform(0, 1) + group(1, *numbers) + b"".join(nodes)


def vox(*chunks, version=150):
    return b"VOX " + ints(version) + chunk(b"MAIN", children=b"".join(chunks))
