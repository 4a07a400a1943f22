"""From an input and options to outputs: the library calls behind the commands."""
