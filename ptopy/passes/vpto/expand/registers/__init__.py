"""What templates of Vector ops are written in: registers with Python's operators, and loops over tiles."""
