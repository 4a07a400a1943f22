// Counts n values into 64 bins with 256 SIMT threads. The bins are a tile, which a copy then takes to GM.
!bins = !pto.tile_buf<vec, 1x64xi32>
!ub = !pto.ptr<i32, ub>
!gm = !pto.ptr<i32, gm>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  func.func @histogram(%values: !gm, %n: i32, %counts: !gm) attributes {pto.entry} {
    %bins = pto.alloc_tile : !bins
    %first = pto.tile_buf_addr %bins : !bins -> !ub
    pto.section.simt<<<256, 1, 1>>> {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %last = arith.constant 63 : i32
      %thread = pto.get_tid_x : i32
      %threads = pto.get_block_dim_x : i32
      %has_bin = arith.cmpi sle, %thread, %last : i32
      scf.if %has_bin {
        %own = arith.index_cast %thread : i32 to index
        pto.store %zero, %first[%own] : !ub, i32
      }
      pto.syncthreads
      scf.for %i = %thread to %n step %threads : i32 {
        %at = arith.index_cast %i : i32 to index
        %value = pto.ldg %values[%at] : !gm -> i32
        %low = arith.andi %value, %last : i32
        %offset = arith.index_cast %low : i32 to index
        %bin = pto.addptr %first, %offset : !ub -> !ub
        %before = pto.atomic_add %bin, %one : !ub, i32 -> i32
      }
    }
    %bursts = arith.constant 1 : i64
    %bytes = arith.constant 256 : i64
    pto.mte_ub_gm %first, %counts, %bytes nburst(%bursts, %bytes, %bytes) : !ub, !gm, i64, i64, i64, i64
    return
  }
}
