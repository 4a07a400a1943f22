"""Lit suites outside ptopy, and their CHECK lines. It needs the `test` extra: see docs/testing.md."""

from ptopy.testing.checks import update_checks
from ptopy.testing.lit_config import configure_lit

__all__ = ["configure_lit", "update_checks"]
