"""Finds races and hangs by executing a kernel with no data, on inputs that it chooses."""
