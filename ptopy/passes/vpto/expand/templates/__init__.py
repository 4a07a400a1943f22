"""The templates, in a module for each family. The pass loads every module here."""
