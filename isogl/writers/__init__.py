"""File writers: one format a module."""
