// RUN: xdsl-opt %s -p pto-cse,canonicalize | filecheck %s
// RUN: xdsl-opt %s -p pto-lower -t pto-cpp | filecheck %s --check-prefix=CPP

// CHECK:      pto.partition_view
// CHECK-NEXT: pto.alloc_tile
// CHECK-NEXT: pto.tload
// CPP:        TLOAD(tile, window);
// CPP:        set_flag(PIPE_MTE2, PIPE_V
// CPP:        TADD(tile, tile, tile);
!tile = !pto.tile_buf<vec, 8x8xf32>
func.func @double(%view: !pto.tensor_view<?x?xf32>, %n: index) {
  %c8 = arith.constant 8 : index
  scf.for %i = %c8 to %n step %c8 {
    %window = pto.partition_view %view, offsets = [%i, %c8], sizes = [%c8, %c8] : !pto.tensor_view<?x?xf32>
    %tile = pto.alloc_tile : !tile
    pto.tload ins(%window : !pto.partition_tensor_view<8x8xf32>) outs(%tile : !tile)
    pto.tadd ins(%tile, %tile : !tile, !tile) outs(%tile : !tile)
  }
  func.return
}
