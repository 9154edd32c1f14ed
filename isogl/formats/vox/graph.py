"""The scene graph of a .vox file: which model stands where, at a time."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from isogl import limits
from isogl.errors import IsoglError
from isogl.formats.vox.chunks import Document, Node, Pose

NODES = 500_000
"""Each counts once for every path that leads to it."""
FRAMES = 100_000
_DEPTH = 2 * limits.NESTING + 2  # a transform stands above each group and each shape
_TO_WORLD = Pose(np.diag([1, -1, 1]), np.zeros(3, int))
"""The file's axes are right-handed and the world's are not."""


class Placement(NamedTuple):
    model: int
    pose: Pose
    """In the world's axes."""


def timeline(document: Document) -> range:
    """The times of the frames."""
    if not document.nodes:
        return range(max(len(document.models), 1))
    tracks = (track for node in document.nodes.values() for track in (node.poses, node.models))
    times = [time for track in tracks if len(track) > 1 for time in track] or [0]
    limits.check_limit("frames", max(times) - min(times) + 1, FRAMES)
    return range(min(times), max(times) + 1)


def placements(document: Document, time: int) -> list[Placement]:
    """The visible instances, in the file's order."""
    if not document.nodes:
        return [Placement(time, _TO_WORLD)] if document.models else []
    root = min(document.nodes)
    _check_graph(document, root)

    @cache
    def state(number: int) -> tuple[Pose | None, int | None]:
        node = document.nodes[number]
        model = node.models[_keyframes_around(node.models, time)[0]] if node.models else None
        return _pose_at(node.poses, time) if node.poses else None, model

    def walk(number: int, pose: Pose) -> Iterator[Placement]:
        own, model = state(number)
        if own:
            rotation, translation = pose
            pose = Pose(rotation @ own.rotation, translation + rotation @ own.translation)
        if model is not None:
            yield Placement(model, pose)
        for child in document.nodes[number].children:
            if _is_shown(document, document.nodes[child]):
                yield from walk(child, pose)

    return list(walk(root, _TO_WORLD)) if _is_shown(document, document.nodes[root]) else []


def _is_shown(document: Document, node: Node) -> bool:
    return not node.hidden and node.layer not in document.hidden_layers


def _check_graph(document: Document, root: int) -> None:
    """Refuse what a walk could not finish, in a time that follows the file's size."""
    path: set[int] = set()

    @cache
    def measure(number: int) -> tuple[int, int]:
        """The nodes that a walk from this one visits, and its depth."""
        if number not in document.nodes:
            raise IsoglError(f"the scene graph refers to node {number}, which is missing")
        if number in path:
            raise IsoglError(f"the scene graph has a cycle: node {number} contains itself")
        node = document.nodes[number]
        if (model := max(node.models.values(), default=-1)) >= len(document.models):
            raise IsoglError(f"node {number} refers to model {model}, which is missing")
        path.add(number)
        below = [measure(child) for child in node.children] if len(path) <= _DEPTH else []
        depth = 1 + max((depth for _, depth in below), default=0)
        if len(path) + depth - 1 > _DEPTH:
            raise IsoglError(f"its groups nest deeper than the limit of {limits.NESTING}")
        path.remove(number)
        count = 1 + sum(count for count, _ in below)
        limits.check_limit("instances of nodes", count, NODES)
        return count, depth

    measure(root)


def _keyframes_around(track: dict[int, Pose] | dict[int, int], time: int) -> tuple[int, int]:
    """The latest keyframe at `time` and the next. Beyond a track's ends, both are that end."""
    before = max((key for key in track if key <= time), default=min(track))
    return before, min((key for key in track if key > time), default=before)


def _pose_at(poses: dict[int, Pose], time: int) -> Pose:
    """A rotation holds until the next keyframe; a translation glides there by whole cells."""
    before, after = _keyframes_around(poses, time)
    rotation, start = poses[before]
    if before == after:
        return poses[before]
    moved = (poses[after].translation - start) * (time - before) / (after - before)
    return Pose(rotation, (start + moved).astype(int))
