"""MagicaVoxel files: chunks are parsed, their scene graph is walked, and a frame is flattened."""

from isogl.formats.vox.frames import read_vox, vox_frames

__all__ = ["read_vox", "vox_frames"]
