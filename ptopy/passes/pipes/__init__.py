"""Passes on the FIFOs between cores."""
