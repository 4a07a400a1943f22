"""Passes that settle the layout of each view of GM."""
