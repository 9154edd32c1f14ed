"""The OpenGL path: the only importer of moderngl."""
