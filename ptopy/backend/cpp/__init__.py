"""Prints C++ for the PTO-ISA library. `unit.py` is the way in, and `ops` has the form of each op."""
