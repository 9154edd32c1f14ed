"""Shapes: immutable values that say what is in a scene."""
