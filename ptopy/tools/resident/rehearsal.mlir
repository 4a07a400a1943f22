// Kernels of the common ops, which each worker of the resident server compiles before its first call.
// The types are written out, as PyPTO writes them: lines that use an alias are not cached between files.
module {
  func.func @vector_work(%in: !pto.ptr<bf16>, %out: !pto.ptr<f32>, %block: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %low = arith.constant 0 : i64
    %middle = arith.constant 16384 : i64
    %high = arith.constant 32768 : i64
    %top = arith.constant 49152 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c512 = arith.constant 512 : index
    %in_view = pto.make_tensor_view %in, shape = [%c512, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?xbf16>
    %out_view = pto.make_tensor_view %out, shape = [%c512, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?xf32>
    %first = arith.index_cast %block : i32 to index
    scf.for %step = %c0 to %c64 step %c1 {
      %0 = arith.addi %first, %step : index
      %1 = arith.muli %0, %c64 : index
      %row = arith.maxsi %1, %c0 : index
      %is_first = arith.cmpi eq, %step, %c0 : index
      %in_window = pto.partition_view %in_view, offsets = [%row, %c0], sizes = [%c64, %c64] : !pto.tensor_view<?x?xbf16> -> !pto.partition_tensor_view<64x64xbf16>
      %out_window = pto.partition_view %out_view, offsets = [%row, %c0], sizes = [%c64, %c64] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<64x64xf32>
      %half = arith.constant 5.0e-01 : f32
      %loaded = pto.alloc_tile addr = %low valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=vec, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>
      %x = pto.alloc_tile addr = %middle valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>
      %tmp = pto.alloc_tile addr = %high valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>
      %sums = pto.alloc_tile addr = %top valid_row = %c64 valid_col = %c1 : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=1, v_row=?, v_col=?, blayout=col_major, slayout=none_box, fractal=512, pad=0>
      pto.tload ins(%in_window : !pto.partition_tensor_view<64x64xbf16>) outs(%loaded : !pto.tile_buf<loc=vec, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>)
      pto.tcvt ins(%loaded {rmode = #pto<round_mode ROUND>} : !pto.tile_buf<loc=vec, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>) outs(%x : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>)
      pto.tmuls ins(%x, %half : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>, f32) outs(%x : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>)
      pto.tadd ins(%x, %x : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>, !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>) outs(%x : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>)
      pto.trowsum ins(%x, %tmp : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>, !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>) outs(%sums : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=1, v_row=?, v_col=?, blayout=col_major, slayout=none_box, fractal=512, pad=0>)
      pto.trowexpandmul ins(%x, %sums : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>, !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=1, v_row=?, v_col=?, blayout=col_major, slayout=none_box, fractal=512, pad=0>) outs(%tmp : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>)
      pto.tstore ins(%tmp : !pto.tile_buf<loc=vec, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=none_box, fractal=512, pad=0>) outs(%out_window : !pto.partition_tensor_view<64x64xf32>)
    }
    return
  }
  func.func @cube_work(%in: !pto.ptr<bf16>, %out: !pto.ptr<f32>, %block: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %low = arith.constant 0 : i64
    %middle = arith.constant 16384 : i64
    %high = arith.constant 32768 : i64
    %top = arith.constant 49152 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c512 = arith.constant 512 : index
    %in_view = pto.make_tensor_view %in, shape = [%c512, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?xbf16>
    %out_view = pto.make_tensor_view %out, shape = [%c512, %c64], strides = [%c64, %c1] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?xf32>
    %first = arith.index_cast %block : i32 to index
    scf.for %step = %c0 to %c64 step %c1 {
      %0 = arith.addi %first, %step : index
      %1 = arith.muli %0, %c64 : index
      %row = arith.maxsi %1, %c0 : index
      %is_first = arith.cmpi eq, %step, %c0 : index
      %in_window = pto.partition_view %in_view, offsets = [%row, %c0], sizes = [%c64, %c64] : !pto.tensor_view<?x?xbf16> -> !pto.partition_tensor_view<64x64xbf16>
      %out_window = pto.partition_view %out_view, offsets = [%row, %c0], sizes = [%c64, %c64] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<64x64xf32>
      %loaded = pto.alloc_tile addr = %low valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=mat, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=512, pad=0>
      %a = pto.alloc_tile addr = %low valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=left, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=row_major, fractal=512, pad=0>
      %b = pto.alloc_tile addr = %low valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=right, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=col_major, fractal=512, pad=0>
      %sum = pto.alloc_tile addr = %low valid_row = %c64 valid_col = %c64 : !pto.tile_buf<loc=acc, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=1024, pad=0>
      pto.tload ins(%in_window : !pto.partition_tensor_view<64x64xbf16>) outs(%loaded : !pto.tile_buf<loc=mat, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=512, pad=0>)
      pto.textract ins(%loaded, %c0, %c0 : !pto.tile_buf<loc=mat, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=512, pad=0>, index, index) outs(%a : !pto.tile_buf<loc=left, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=row_major, fractal=512, pad=0>)
      pto.tmov ins(%loaded : !pto.tile_buf<loc=mat, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=512, pad=0>) outs(%b : !pto.tile_buf<loc=right, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=col_major, fractal=512, pad=0>)
      scf.if %is_first {
        pto.tmatmul ins(%a, %b : !pto.tile_buf<loc=left, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=row_major, fractal=512, pad=0>, !pto.tile_buf<loc=right, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=col_major, fractal=512, pad=0>) outs(%sum : !pto.tile_buf<loc=acc, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=1024, pad=0>)
      } else {
        pto.tmatmul.acc ins(%sum, %a, %b : !pto.tile_buf<loc=acc, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=1024, pad=0>, !pto.tile_buf<loc=left, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=row_major, fractal=512, pad=0>, !pto.tile_buf<loc=right, dtype=bf16, rows=64, cols=64, v_row=?, v_col=?, blayout=row_major, slayout=col_major, fractal=512, pad=0>) outs(%sum : !pto.tile_buf<loc=acc, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=1024, pad=0>)
      }
      pto.tstore ins(%sum : !pto.tile_buf<loc=acc, dtype=f32, rows=64, cols=64, v_row=?, v_col=?, blayout=col_major, slayout=row_major, fractal=1024, pad=0>) outs(%out_window : !pto.partition_tensor_view<64x64xf32>)
    }
    return
  }
}
