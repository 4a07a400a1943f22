// RUN: not ptopy check %s 2>&1 | filecheck %s
// RUN: ptopy run %s 2>&1 | filecheck %s

func.func @marked() {
  // CHECK-NOT: verbatim.mlir:{{6|7}}:
  emitc.verbatim "// a mark"
  emitc.verbatim "/* and another */"
  // CHECK: verbatim.mlir:9:3: warning: 'emitc.verbatim' op is C++, so what it does is neither run nor checked
  emitc.verbatim "/* a mark, */ pipe_barrier(PIPE_ALL); /* and code */"
  return
}
