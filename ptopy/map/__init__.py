"""A report on one kernel: its structure, copies, memory, flags and modelled time, as text or as a page."""
