"""Attributes for what the vendor's LLVM has and the `llvm` dialect cannot say."""

CONVENTION = "hivm.cconv"  # on a function and its calls: the name of a calling convention
ANNOTATIONS = "hivm.annotations"  # on an entry: the names that the module's metadata gives it
LIMITS = "hivm.limits"  # on a SIMT body: a number for each name
LOOP = "hivm.loop"  # on a loop's back edge: the string in its `!llvm.loop`
