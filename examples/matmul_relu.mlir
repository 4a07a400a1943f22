// out = relu(a @ b), on both kinds of core at once.
//
// The Cube core multiplies 32 rows of `a` at a time and pushes each product into a FIFO. Its two Vector
// cores each pop half of those rows, apply the ReLU and store them, while Cube works on the next block.
// The compiler chooses every address and inserts every flag:
//
//   ptopy compile examples/matmul_relu.mlir --enable-insert-sync

!a_mat = !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>
!b_mat = !pto.tile_buf<mat, 64x64xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 32x64xf16, slayout=row_major>
!right = !pto.tile_buf<right, 64x64xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 32x64xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 16x64xf32>

func.func private @multiply(%a: !pto.ptr<f16>, %b: !pto.ptr<f16>, %ring: !pto.ptr<f32>)
    attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index

  // The FIFO's slots belong to its consumer. Naming them also pairs this end with the other.
  %slots = pto.import_reserved_buffer {name = "products", peer_func = @activate} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 8192, slot_num = 2}
      (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %slots : i32)

  %a_all = pto.make_tensor_view %a, shape = [%c128, %c64], strides = [%c64, %c1] : !pto.tensor_view<128x64xf16>
  %b_all = pto.make_tensor_view %b, shape = [%c64, %c64], strides = [%c64, %c1] : !pto.tensor_view<64x64xf16>
  %a_tile = pto.alloc_tile : !a_mat
  %b_tile = pto.alloc_tile : !b_mat
  %lhs = pto.alloc_tile : !left
  %rhs = pto.alloc_tile : !right
  %product = pto.alloc_tile : !acc

  %weights = pto.partition_view %b_all, offsets = [%c0, %c0], sizes = [%c64, %c64] : !pto.tensor_view<64x64xf16>
  pto.tload ins(%weights : !pto.partition_tensor_view<64x64xf16>) outs(%b_tile : !b_mat)
  pto.tmov ins(%b_tile : !b_mat) outs(%rhs : !right)

  scf.for %row = %c0 to %c128 step %c32 {
    %block = pto.partition_view %a_all, offsets = [%row, %c0], sizes = [%c32, %c64] : !pto.tensor_view<128x64xf16>
    pto.tload ins(%block : !pto.partition_tensor_view<32x64xf16>) outs(%a_tile : !a_mat)
    pto.tmov ins(%a_tile : !a_mat) outs(%lhs : !left)
    pto.tmatmul ins(%lhs, %rhs : !left, !right) outs(%product : !acc)
    // split = 1: the top half goes to the first Vector core and the bottom half to the second.
    pto.tpush_to_aiv(%product : !acc) {split = 1}
  }
  return
}

func.func private @activate(%out: !pto.ptr<f32>, %ring: !pto.ptr<f32>)
    attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index

  %slots = pto.reserve_buffer {name = "products", size = 16384, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 8192, slot_num = 2}
      (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %slots : i32)

  %out_all = pto.make_tensor_view %out, shape = [%c128, %c64], strides = [%c64, %c1] : !pto.tensor_view<128x64xf32>
  %result = pto.alloc_tile : !half
  %subblock = pto.get_subblock_idx
  %which = arith.index_cast %subblock : i64 to index
  %first_row = arith.muli %which, %c16 : index

  scf.for %row = %first_row to %c128 step %c32 {
    %rows = pto.tpop_from_aic {split = 1} -> !half
    pto.trelu ins(%rows : !half) outs(%result : !half)
    pto.tfree_from_aic {split = 1}
    %block = pto.partition_view %out_all, offsets = [%row, %c0], sizes = [%c16, %c64] : !pto.tensor_view<128x64xf32>
    pto.tstore ins(%result : !half) outs(%block : !pto.partition_tensor_view<16x64xf32>)
  }
  return
}

// a is 128x64, b is 64x64 and out is 128x64. On A2/A3 the FIFO passes through `ring`, 16 KiB of GM,
// and the cores signal each other through `ffts`, which the runtime provides.
func.func @matmul_relu(%a: !pto.ptr<f16>, %b: !pto.ptr<f16>, %out: !pto.ptr<f32>, %ring: !pto.ptr<f32>,
                       %ffts: !pto.ptr<i64>) attributes {pto.entry} {
  pto.set_ffts %ffts : !pto.ptr<i64>
  call @multiply(%a, %b, %ring) : (!pto.ptr<f16>, !pto.ptr<f16>, !pto.ptr<f32>) -> ()
  call @activate(%out, %ring) : (!pto.ptr<f32>, !pto.ptr<f32>) -> ()
  return
}
