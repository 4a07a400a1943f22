"""What each op means on threads, in a module for each family."""
