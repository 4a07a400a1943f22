"""Prints a lowered module as C++ for the PTO-ISA library."""

from ptopy.emit.unit import emit_cpp

__all__ = ["emit_cpp"]
