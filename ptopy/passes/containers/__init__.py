"""Passes on containers, the modules that hold one module for each backend."""
