"""Passes that simplify `pto.tmov`, or recast it for the target."""
