"""The templates of the Vector families."""
