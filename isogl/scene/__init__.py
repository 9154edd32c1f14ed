"""Scenes: shapes in order, with an index, a journal of changes and picking. No GL."""
