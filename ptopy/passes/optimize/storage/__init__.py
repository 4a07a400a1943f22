"""Which accesses to tiles belong together, and where else they could lie."""
