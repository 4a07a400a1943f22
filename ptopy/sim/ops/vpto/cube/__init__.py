"""The meanings of the Cube core's micro-ops."""
