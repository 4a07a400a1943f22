"""A warm server and its tiny client, which together spare each compile Python's start-up."""
