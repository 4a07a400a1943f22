module {
  func.func private @multiply(%arg0: !pto.ptr<f16, gm>, %arg1: !pto.ptr<f16, gm>, %arg2: !pto.ptr<f32, gm>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c0_i32 = arith.constant 0 : i32
    %c0_i64 = arith.constant 0 : i64
    %0 = pto.initialize_l2g2l_pipe{dir_mask = 1, slot_size = 8192, slot_num = 2, local_slot_num = 2, flag_base = 0, nosplit = false} (%arg2 : !pto.ptr<f32, gm>, %c0_i32 : i32) {__pto.frontend_id = 0 : i32} -> !pto.pipe
    %1 = pto.make_tensor_view %arg0, shape = [%c128, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>, pto.inferred_layout = true} : !pto.tensor_view<128x64xf16>
    %2 = pto.make_tensor_view %arg1, shape = [%c64, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>, pto.inferred_layout = true} : !pto.tensor_view<64x64xf16>
    %3 = pto.alloc_tile addr = %c0_i64 : !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>
    %4 = pto.alloc_tile addr = %c0_i64 : !pto.tile_buf<mat, 64x64xf16, blayout=col_major, slayout=row_major>
    %5 = pto.alloc_tile addr = %c0_i64 : !pto.tile_buf<left, 32x64xf16, slayout=row_major>
    %6 = pto.alloc_tile addr = %c0_i64 : !pto.tile_buf<right, 64x64xf16, slayout=col_major>
    %7 = pto.alloc_tile addr = %c0_i64 : !pto.tile_buf<acc, 32x64xf32, blayout=col_major, slayout=row_major, fractal=1024>
    %8 = pto.partition_view %2, offsets = [%c0, %c0], sizes = [%c64, %c64] : !pto.tensor_view<64x64xf16>
    pto.tload ins(%8 : !pto.partition_tensor_view<64x64xf16>) outs(%4 : !pto.tile_buf<mat, 64x64xf16, blayout=col_major, slayout=row_major>) {layout = #pto.layout<nd>, pto.inferred_layout = true}
    pto.set_flag[<PIPE_MTE2>, <PIPE_MTE1>, <EVENT_ID0>]
    pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE1>, <EVENT_ID0>]
    pto.tmov ins(%4 : !pto.tile_buf<mat, 64x64xf16, blayout=col_major, slayout=row_major>) outs(%6 : !pto.tile_buf<right, 64x64xf16, slayout=col_major>)
    scf.for %arg3 = %c0 to %c128 step %c32 {
      %9 = pto.partition_view %1, offsets = [%arg3, %c0], sizes = [%c32, %c64] : !pto.tensor_view<128x64xf16>
      pto.set_flag[<PIPE_MTE1>, <PIPE_MTE2>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_MTE1>, <PIPE_MTE2>, <EVENT_ID0>]
      pto.tload ins(%9 : !pto.partition_tensor_view<32x64xf16>) outs(%3 : !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>) {layout = #pto.layout<nd>, pto.inferred_layout = true}
      pto.set_flag[<PIPE_M>, <PIPE_MTE1>, <EVENT_ID0>]
      pto.set_flag[<PIPE_MTE2>, <PIPE_MTE1>, <EVENT_ID1>]
      pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE1>, <EVENT_ID1>]
      pto.wait_flag[<PIPE_M>, <PIPE_MTE1>, <EVENT_ID0>]
      pto.tmov ins(%3 : !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>) outs(%5 : !pto.tile_buf<left, 32x64xf16, slayout=row_major>)
      pto.set_flag[<PIPE_FIX>, <PIPE_M>, <EVENT_ID0>]
      pto.set_flag[<PIPE_MTE1>, <PIPE_M>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_MTE1>, <PIPE_M>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_FIX>, <PIPE_M>, <EVENT_ID0>]
      pto.tmatmul ins(%5, %6 : !pto.tile_buf<left, 32x64xf16, slayout=row_major>, !pto.tile_buf<right, 64x64xf16, slayout=col_major>) outs(%7 : !pto.tile_buf<acc, 32x64xf32, blayout=col_major, slayout=row_major, fractal=1024>)
      pto.set_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID0>]
      pto.tpush(%7, %0 : !pto.tile_buf<acc, 32x64xf32, blayout=col_major, slayout=row_major, fractal=1024>, !pto.pipe) {split = 1}
    }
    pto.barrier <PIPE_ALL> {pto.auto_sync_tail_barrier}
    return
  }
  func.func private @activate(%arg0: !pto.ptr<f32, gm>, %arg1: !pto.ptr<f32, gm>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c0_i32 = arith.constant 0 : i32
    %c16384_i64 = arith.constant 16384 : i64
    %c2 = arith.constant 2 : index
    %0 = pto.initialize_l2g2l_pipe{dir_mask = 1, slot_size = 8192, slot_num = 2, local_slot_num = 2, flag_base = 0, nosplit = false} (%arg1 : !pto.ptr<f32, gm>, %c0_i32 : i32) {__pto.frontend_id = 0 : i32} -> !pto.pipe
    %1 = pto.make_tensor_view %arg0, shape = [%c128, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>, pto.inferred_layout = true} : !pto.tensor_view<128x64xf32>
    %2 = pto.alloc_tile addr = %c16384_i64 : !pto.tile_buf<vec, 16x64xf32>
    %3 = pto.get_subblock_idx
    %4 = arith.index_cast %3 : i64 to index
    %5 = arith.muli %4, %c16 : index
    pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID1>]
    pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
    scf.for %arg2 = %5 to %c128 step %c32 {
      %6 = pto.declare_tile -> !pto.tile_buf<vec, 16x64xf32>
      %7 = arith.subi %arg2, %5 : index
      %8 = arith.divui %7, %c32 : index
      %9 = arith.remui %8, %c2 : index
      pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %9]
      pto.tpop(%6, %0 : !pto.tile_buf<vec, 16x64xf32>, !pto.pipe) {split = 1}
      pto.set_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID0>]
      pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_MTE3>, <PIPE_V>, <EVENT_ID0>]
      pto.trelu ins(%6 : !pto.tile_buf<vec, 16x64xf32>) outs(%2 : !pto.tile_buf<vec, 16x64xf32>)
      pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %9]
      pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
      pto.tfree(%0 : !pto.pipe) {split = 1}
      %10 = pto.partition_view %1, offsets = [%arg2, %c0], sizes = [%c16, %c64] : !pto.tensor_view<128x64xf32>
      pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
      pto.tstore ins(%2 : !pto.tile_buf<vec, 16x64xf32>) outs(%10 : !pto.partition_tensor_view<16x64xf32>) {layout = #pto.layout<nd>, pto.inferred_layout = true}
    }
    pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
    pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID1>]
    pto.barrier <PIPE_ALL> {pto.auto_sync_tail_barrier}
    return
  }
  func.func @matmul_relu(%arg0: !pto.ptr<f16, gm>, %arg1: !pto.ptr<f16, gm>, %arg2: !pto.ptr<f32, gm>, %arg3: !pto.ptr<f32, gm>, %arg4: !pto.ptr<i64, gm>) attributes {pto.entry} {
    pto.set_ffts %arg4 : <i64, gm>
    call @multiply(%arg0, %arg1, %arg3) : (!pto.ptr<f16, gm>, !pto.ptr<f16, gm>, !pto.ptr<f32, gm>) -> ()
    call @activate(%arg2, %arg3) : (!pto.ptr<f32, gm>, !pto.ptr<f32, gm>) -> ()
    pto.barrier <PIPE_ALL> {pto.auto_sync_tail_barrier}
    return
  }
}
