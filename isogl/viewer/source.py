"""What a window shows: a scene that was given, or the latest good state of a file."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from isogl.errors import IsoglError
from isogl.formats.load import load
from isogl.formats.source import opened
from isogl.scene.scene import Scene
from isogl.viewer.document import Document, Loaded

_QUIET_LOAD = 0.3
"""A load that is quicker than this shows no progress."""


class Source:
    """Its scene is empty until a file's first load has ended."""

    def __init__(self, source: Any, options: dict[str, Any]) -> None:
        self._document: Document | None = None
        self._next: Document | None = None
        if isinstance(source, str | os.PathLike):
            with opened(source):  # a mistyped name is reported before any window is tried
                self._next = Document(source, options)
        self.loaded = Loaded(Scene() if self._next else load(source, **options))

    @property
    def path(self) -> Path | None:
        return self._document.path if self._document else None

    def options(self) -> dict[str, Any]:
        """The keywords with which `load` gives what is shown, animated tiles as they are now."""
        if not (document := self._document):
            return {}
        if (seconds := self.loaded.clock.shown) is not None:
            options = document.options | {"time": seconds}
            with suppress(IsoglError):  # only reading a .json tells if it is a map and takes a time
                load(document.path, **options)
                return options
        return document.options

    @property
    def is_opening(self) -> bool:
        return self._next is not None

    @property
    def title(self) -> str:
        document = self._document or self._next
        return f"{document.path.name} - isogl" if document else "isogl"

    @property
    def progress(self) -> tuple[str, float] | None:
        """The name of the file and the seconds so far, while a slow load goes on."""
        document = self._next or self._document
        seconds = document and document.loading_seconds
        return (
            (document.path.name, seconds)
            if document and seconds and seconds > _QUIET_LOAD
            else None
        )

    def open(self, path: str) -> None:
        """Turn to another file, if it turns out to load."""
        self._next = Document(path, {})

    def poll(self) -> bool:
        """Whether `loaded` is new. The error of a load that has failed is raised, once."""
        document, self._next = self._next or self._document, None
        loaded = document and document.poll()
        if loaded:
            self.loaded, self._document = loaded, document
        elif document is not self._document:
            self._next = document
        return bool(loaded)
