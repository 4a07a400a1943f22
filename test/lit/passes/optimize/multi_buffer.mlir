// RUN: ptopy-opt %s -p pto-multi-buffer --split-input-file --verify-diagnostics | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// CHECK-LABEL: @stream
// CHECK: scf.for
// CHECK: arith.remui
// CHECK: [[X:%.+]] = pto.alloc_tile
// CHECK: pto.tload {{.*}} outs([[X]] :
func.func @stream(%in: !v, %out: !v, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  // expected-remark @+1 {{slots for 1 tile in vec}}
  scf.for %i = %c0 to %n step %c16 {
    %from = pto.partition_view %in, offsets = [%i, %c0], sizes = [%c16, %c64] : !v -> !w
    %to = pto.partition_view %out, offsets = [%i, %c0], sizes = [%c16, %c64] : !v -> !w
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}
// EXAMPLE: pto-multi-buffer

// -----

!t = !pto.tile_buf<vec, 512x64xf32>
!w = !pto.partition_tensor_view<512x64xf32>

func.func @crowded(%from: !w, %to: !w, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  // expected-remark @+1 {{keeps one slot for each tile: vec has no room for a second}}
  scf.for %i = %c0 to %n step %c1 {
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}

// -----

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The store takes what the trip before loaded.
func.func @carried(%from: !w, %to: !w, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%from : !w) outs(%x : !t)
  // expected-remark @+1 {{none of its own is filled anew in each trip}}
  scf.for %i = %c0 to %n step %c1 {
    pto.tstore ins(%x : !t) outs(%to : !w)
    pto.tload ins(%from : !w) outs(%x : !t)
  }
  return
}

// -----

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// expected-remark @+1 {{is not optimised: it is synchronised by hand}}
func.func @by_hand(%from: !w, %to: !w) {
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%from : !w) outs(%x : !t)
  pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.tstore ins(%x : !t) outs(%to : !w)
  return
}
