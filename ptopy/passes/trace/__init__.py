"""Trace markers: removed by default, or turned into records."""
