"""File readers: one format a module."""
