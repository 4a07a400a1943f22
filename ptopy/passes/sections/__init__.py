"""Passes that decide which core runs each op."""
