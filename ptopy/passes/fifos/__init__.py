"""The passes for FIFOs between cores."""
