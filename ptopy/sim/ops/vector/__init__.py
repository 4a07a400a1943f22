"""The ops of the Vector unit."""
