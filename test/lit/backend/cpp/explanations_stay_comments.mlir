// RUN: ptopy-opt %s -t cpp | filecheck %s

// CHECK: pipe_barrier(PIPE_V);  // ends in <U+005C>
// CHECK-NEXT: pipe_barrier(PIPE_V);  // one<U+000A>two<U+000D>three <U+003F><U+003F>/
// CHECK-NEXT: }
func.func @f() {
  pto.barrier <PIPE_V> {pto.explanation = "ends in \\"}
  pto.barrier <PIPE_V> {pto.explanation = "one\0Atwo\0Dthree ??/"}
  return
}
