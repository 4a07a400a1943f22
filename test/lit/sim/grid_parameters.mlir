// RUN: ptopy check %s 2>&1 | filecheck %s
// RUN: ptopy check %s --blocks 3 2>&1 | filecheck %s
// RUN: sed s/__pypto_spmd_//g %s | ptopy check - --blocks 3 2>&1 | filecheck %s
// RUN: ptopy run %s --blocks 3 2>&1 | filecheck %s --check-prefix=RAN

// Only the Vector half takes its place in the grid as parameters. Each core gets its own, named or not.

!row = !pto.tile_buf<vec, 1x8xi32>
!window = !pto.partition_tensor_view<1x8xi32>

module {
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func @rows(%out: !pto.ptr<i32>) {
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @rows(%out: !pto.ptr<i32>, %__pypto_spmd_block_idx: i32, %__pypto_spmd_block_num: i32, %__pypto_spmd_subblock_idx: i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c1000 = arith.constant 1000 : index
      %half = arith.muli %__pypto_spmd_subblock_idx, %__pypto_spmd_block_num : i32
      %number = arith.addi %half, %__pypto_spmd_block_idx : i32
      %top = arith.index_cast %number : i32 to index
      %all = pto.make_tensor_view %out, shape = [%c1000, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xi32>
      %mine = pto.partition_view %all, offsets = [%top, %c0], sizes = [%c1, %c8] : !pto.tensor_view<?x?xi32> -> !window
      %x = pto.alloc_tile : !row
      pto.texpands ins(%number : i32) outs(%x : !row)
      pto.barrier <PIPE_ALL>
      pto.tstore ins(%x : !row) outs(%mine : !window)
      pto.barrier <PIPE_ALL>
      return
    }
  }
}

// CHECK: 0 errors, 0 warnings

// RAN: %out: 48 of int32, written, from 0 to 5
