"""The window: the only importer of glfw."""
