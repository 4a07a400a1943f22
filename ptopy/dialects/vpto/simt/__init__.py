"""SIMT: scalar code that many threads of an A5 Vector core run together. See docs/simt.md."""
