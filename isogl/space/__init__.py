"""Projections, coordinate frames and grids: pure maths."""
