"""A generated town that uses every solid."""

from isogl.demo.plan import town

__all__ = ["town"]
