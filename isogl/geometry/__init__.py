"""Tessellation, order and ray casts: arrays in, arrays out."""
