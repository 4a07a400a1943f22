"""The micro-ops of the VPTO backend: single instructions on vector registers and raw pointers."""
