"""A warm server and its tiny client, which together spare each command Python's start-up."""
