"""Inline helpers, then synchronise each core on its own."""
