"""Isometric and staggered maps of the Tiled editor, as XML or JSON."""

from isogl.formats.tiled.reader import read_tiled

__all__ = ["read_tiled"]
