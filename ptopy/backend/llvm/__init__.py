"""LLVM IR for micro-ops: `modules.py` builds xDSL's `llvm` dialect, and `text.py` prints its text."""
