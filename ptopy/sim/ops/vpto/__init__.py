"""The micro-ops. A register is an array of its lanes: see `registers.py`."""
