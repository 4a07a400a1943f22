"""The micro-ops. A register is an array of its lanes, and zeros in the checker."""
