"""Passes that order the pipes of a core."""
