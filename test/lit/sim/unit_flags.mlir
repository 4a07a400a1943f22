// RUN: not ptopy check %s --pto-arch a5 2>&1 | filecheck %s

!l = !pto.tile_buf<left, 32x32xf16, blayout=col_major, slayout=row_major>
!r = !pto.tile_buf<right, 32x32xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 32x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 32x32xf32>
!out = !pto.partition_tensor_view<32x32xf32>

// No event joins M and FIX. A partial store leaves the flags up for the final one.
func.func @in_step(%a: !l, %b: !r, %first: !out, %second: !out, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c = pto.alloc_tile : !acc
  scf.for %i = %c0 to %n step %c1 {
    pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase partial>}
    pto.barrier <PIPE_M>
    pto.tmatmul.acc ins(%c, %a, %b : !acc, !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
    pto.tstore ins(%c : !acc) outs(%first : !out) {stPhase = #pto<st_phase partial>}
    pto.tstore ins(%c : !acc) outs(%second : !out) {stPhase = #pto<st_phase final>}
  }
  pto.barrier <PIPE_ALL>
  return
}

func.func @moved(%a: !l, %b: !r, %to: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %c = pto.alloc_tile : !acc
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tmov ins(%c : !acc) outs(%to : !vec) {stPhase = #pto<st_phase final>}
  return
}

func.func @stored_twice(%a: !l, %b: !r, %first: !out, %second: !out) {
  %c = pto.alloc_tile : !acc
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tstore ins(%c : !acc) outs(%first : !out) {stPhase = #pto<st_phase final>}
  // CHECK: error: 'pto.tstore' op hangs: it waits for a unit flag of its accumulator, which is not raised
  // CHECK: note: 'pto.tstore' op lowered it
  pto.tstore ins(%c : !acc) outs(%second : !out) {stPhase = #pto<st_phase final>}
  pto.barrier <PIPE_ALL>
  return
}

func.func @never_lowered(%a: !l, %b: !r, %to: !out) {
  %c = pto.alloc_tile : !acc
  // CHECK: error: 'pto.tmatmul' op leaves a unit flag raised at exit
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tstore ins(%c : !acc) outs(%to : !out) {stPhase = #pto<st_phase partial>}
  pto.barrier <PIPE_ALL>
  // CHECK: error: 'pto.tmatmul' op hangs: it waits for a unit flag of its accumulator to be lowered
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase partial>}
  return
}

func.func @product_without_a_phase(%a: !l, %b: !r, %to: !out) {
  %c = pto.alloc_tile : !acc
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tstore ins(%c : !acc) outs(%to : !out) {stPhase = #pto<st_phase final>}
  pto.barrier <PIPE_M>
  // CHECK: error: 'pto.tmatmul' op writes bytes 0 to 4096 of %c on PIPE_M, in a WAR race with 'pto.tstore'
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc)
  pto.barrier <PIPE_ALL>
  return
}

// CHECK: 4 errors, 0 warnings
