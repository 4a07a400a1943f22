"""The `pto` and `vpto` dialects, and what ptopy asks of xDSL's standard ones."""
