"""SVG, without GL."""

from isogl.writers.svg.document import write_svg

__all__ = ["write_svg"]
