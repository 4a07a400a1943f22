"""The ops of the Vector unit, one family a module."""
