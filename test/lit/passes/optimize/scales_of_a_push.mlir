// RUN: ptopy-opt %s -p pto-lower-frontend-pipe-ops,pto-schedule 2>/dev/null | filecheck %s

// The store is ready long before the push, but it would replace the scale that the fixpipe holds for that.
// CHECK: pto.tpush
// CHECK: pto.tstore
!sums = !pto.tile_buf<acc, 32x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!mat = !pto.tile_buf<mat, 32x32xi8, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 32x32xi8, blayout=col_major, slayout=row_major>
!right = !pto.tile_buf<right, 32x32xi8, slayout=col_major>
!vec = !pto.tile_buf<vec, 32x32xui8>
!w = !pto.partition_tensor_view<32x32xi8>
module attributes {pto.target_arch = "a5"} {
  func.func @cube(%in: !w, %out: !w, %scale: f32, %word: i64) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @vector} -> i32
    %low = arith.constant 0 : i64
    %high = arith.constant 4096 : i64
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
      acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = no_relu>}(c2v_consumer_buf = %slots : i32)
    %m = pto.alloc_tile addr = %low : !mat
    %l = pto.alloc_tile addr = %low : !left
    %r = pto.alloc_tile addr = %low : !right
    %pushed = pto.alloc_tile addr = %low : !sums
    %stored = pto.alloc_tile addr = %high : !sums
    pto.set_quant_scalar(%scale : f32) {id = 0}
    pto.tload ins(%in : !w) outs(%m : !mat)
    pto.tmov ins(%m : !mat) outs(%l : !left)
    pto.tmov ins(%m : !mat) outs(%r : !right)
    pto.tmatmul ins(%l, %r : !left, !right) outs(%pushed : !sums)
    pto.tpush_to_aiv(%pushed : !sums) {id = 0, split = 0}
    pto.tstore ins(%stored : !sums, %word : i64) outs(%out : !w)
    return
  }
  func.func @vector(%in: !w, %out: !w, %scale: f32, %word: i64) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
      acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = no_relu>}(c2v_consumer_buf = %slots : i32)
    %x = pto.tpop_from_aic {id = 0, split = 0} -> !vec
    pto.tfree_from_aic {id = 0, split = 0}
    return
  }
}
