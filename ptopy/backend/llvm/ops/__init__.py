"""The lowering of each op, in a module for each family."""
