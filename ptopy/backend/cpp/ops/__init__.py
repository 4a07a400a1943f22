"""The C++ form of each op, by family. `table.py` says which module serves which ops."""
