"""The micro-ops of the Cube core."""
