// RUN: ptopy-opt %s --pto-arch=a5 -p pto-plan-memory | ptopy check - | filecheck %s

// One thread may write %b while another still reads %a, so the two share no byte, though vec is short of room.
// CHECK: 0 errors
!big = !pto.tile_buf<vec, 128x192xi32>
!ub = !pto.ptr<i32, ub>

func.func @kernel(%k: i32) attributes {pto.entry} {
  %spare = pto.alloc_tile : !big
  pto.texpands ins(%k : i32) outs(%spare : !big)
  %a = pto.alloc_tile : !big
  pto.texpands ins(%k : i32) outs(%a : !big)
  %b = pto.alloc_tile : !big
  pto.section.simt<<<32, 1, 1>>> {
    %t = pto.get_tid_x : i32
    %i = arith.index_cast %t : i32 to index
    %one = arith.constant 1 : index
    %j = arith.xori %i, %one : index
    %from = pto.tile_buf_addr %a : !big -> !ub
    %x = pto.load %from[%j] : !ub -> i32
    %to = pto.tile_buf_addr %b : !big -> !ub
    pto.store %x, %to[%i] : !ub, i32
  }
  return
}
