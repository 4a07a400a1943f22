"""Passes that give tiles their addresses."""
