"""The `pto` dialect: one module for each family of ops."""
