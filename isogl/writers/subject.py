"""What an export shows, with the files that it came from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isogl.errors import IsoglError
from isogl.formats.load import load
from isogl.scene import framing
from isogl.scene.scene import Scene
from isogl.space.arrays import Size, as_size
from isogl.space.projection import Projection
from isogl.style import Style


@dataclass
class Subject:
    """A loaded source. Every exporter takes one in place of the source itself."""

    scene: Scene
    lens: Projection
    """The view that is scaled and moved to fit, where an export is given no projection."""
    path: Path | None
    """The file that the scene shows whole, whose animation is therefore the scene's."""
    inputs: frozenset[Path]

    @classmethod
    def of(cls, source: Any, **options: Any) -> "Subject":
        """From anything that `load` takes, with its options."""
        if isinstance(source, Subject):
            return source
        scene = load(source, **options)
        is_whole_file = isinstance(source, str | os.PathLike) and options.get("frame") is None
        path = Path(source) if is_whole_file else None
        return cls(scene, scene.view_for(None), path, scene.sources)

    @property
    def can_turn(self) -> bool:
        """A map of painted tiles can be seen from one side only."""
        return not self.scene.backdrops

    def check_turning(self, instead: str) -> None:
        if not self.can_turn:
            raise IsoglError(f"a tile map is painted for one side and cannot be turned; {instead}")

    def frame(
        self, size: Size | None, projection: Projection | None, style: Style
    ) -> tuple[Size, Projection]:
        """The size and the view of the picture that `render` would draw."""
        if projection is None and (size is not None or self.scene.projection is None):
            size = as_size(framing.DEFAULT_SIZE if size is None else size)
            return size, framing.fit(self.scene, size, self.lens, style.margin)
        view = self.lens if projection is None else projection
        return framing.frame(self.scene, size, view, style.margin)

    def check_outputs(self, *paths: Path) -> None:
        """Refuse a path that is an input, under any name."""
        inputs = set(map(identity, self.inputs)) - {None}
        for path in paths:
            if identity(path) in inputs:
                raise IsoglError(f"{path}: this is an input, which an output never replaces")


def identity(path: Path) -> tuple[int, int] | None:
    """What is the same for all of a file's names and links; None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
