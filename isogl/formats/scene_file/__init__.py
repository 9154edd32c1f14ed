"""isogl's own scene files: JSON that people write, and a zip of that JSON with its arrays."""

from isogl.formats.scene_file.reader import read_scene
from isogl.formats.scene_file.writer import save_scene

__all__ = ["read_scene", "save_scene"]
