"""The command lines. They read arguments and call the library."""
