"""The passes for code that is written in micro-ops."""
