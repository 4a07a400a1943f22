// RUN: ptopy-opt %s -t cpp | filecheck %s

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x4>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>

func.func @addresses() {
  %zero = arith.constant 0 : i64
  %far = arith.constant 4096 : i64
  %src = pto.alloc_tile addr = %zero : !part
  %same = pto.alloc_tile addr = %zero : !padded
  %apart = pto.alloc_tile addr = %far : !padded
  %moved = pto.alloc_tile addr = %zero : !padded
  %handle = pto.tassign %moved, %far : !padded -> !padded
  // CHECK: TFILLPAD<TFillPadMode::InPlace>(same, src);
  pto.tfillpad ins(%src : !part) outs(%same : !padded)
  // CHECK: TFILLPAD(apart, src);
  pto.tfillpad ins(%src : !part) outs(%apart : !padded)
  // CHECK: TFILLPAD(moved, src);
  pto.tfillpad ins(%src : !part) outs(%moved : !padded)
  return
}
