// RUN: ptopy-opt %s --pto-arch=a5 -p pto-insert-sync | filecheck %s

// CHECK:      pto.tload
// CHECK:      pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE1>
// CHECK-NEXT: pto.tfree
!slot = !pto.tensor_view<32x16xf16>
!part = !pto.partition_tensor_view<16x16xf16>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
func.func @cube(%ring: !slot, %x: !mat, %i: index) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %fifo = pto.initialize_l2g2l_pipe {dir_mask = 2, slot_size = 1024, slot_num = 2, flag_base = 0} (%ring : !slot) -> !pto.pipe
  %entry = pto.declare_global -> !slot
  pto.tpop(%entry, %fifo : !slot, !pto.pipe) {split = 0}
  %part = pto.partition_view %entry, offsets = [%i, %i], sizes = [%i, %i] : !slot -> !part
  pto.tload ins(%part : !part) outs(%x : !mat)
  pto.tfree(%entry, %fifo : !slot, !pto.pipe) {split = 0}
  return
}
