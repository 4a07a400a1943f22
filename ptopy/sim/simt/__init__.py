"""SIMT threads, all run at once. docs/simt.md has the model.

A value is an array with a row for each thread, and a pointer is its address. Every op computes all rows;
`threads.active` says which of them count. To give an op a meaning, write a function in `ops/`:

    @computes(pto.SqrtOp)
    def sqrt(op: pto.SqrtOp, numbers: Array) -> Array: ...

or, if it needs more than its operands, one with `@on_threads` that takes the `Threads`.
"""
