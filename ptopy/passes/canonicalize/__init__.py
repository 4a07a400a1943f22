"""Folding, and the removal of what is repeated or unused."""
