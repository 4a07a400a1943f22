// RUN: ptopy-opt %s -p vpto-split-cv-module | ptopy-opt -p pto-resolve-peers | filecheck %s
// RUN: ptopy-opt %s -p vpto-split-cv-module | ptopy-opt -p pto-lower | filecheck %s --check-prefix=LOWERED
// RUN: ptopy-opt %examples/matmul_relu.mlir -p vpto-split-cv-module | ptopy-opt -p pto-lower -o %t

// The reservation stays with the half that has vec, and the other half imports it.
// CHECK: kernel_kind<vector>
// CHECK: pto.reserve_buffer{{.*}}pto.reservation = 0
// CHECK: kernel_kind<cube>
// CHECK-NOT: pto.reserve_buffer
// CHECK: pto.import_reserved_buffer{{.*}}peer_func = @kernel{{.*}}pto.reservation = 0
// LOWERED: arith.constant [[BASE:[0-9]+]] : i32
// LOWERED: arith.constant [[BASE]] : i32
!vec = !pto.tile_buf<vec, 16x16xf32>
func.func @kernel(%out: !pto.ptr<i32>, %i: index) attributes {pto.entry} {
  %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
  pto.section.vector {
    %x = pto.alloc_tile : !vec
    pto.tabs ins(%x : !vec) outs(%x : !vec)
    pto.store %slots, %out[%i] : !pto.ptr<i32>, i32
  }
  pto.section.cube {
    pto.store %slots, %out[%i] : !pto.ptr<i32>, i32
  }
  return
}
