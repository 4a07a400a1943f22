// RUN: sed s/TRIPS/2/ %s | ptopy check - --function send --function receive 2>&1 | filecheck %s --check-prefix=FITS
// RUN: sed s/TRIPS/3/ %s | ptopy check - --function send --function receive 2>&1 | filecheck %s --check-prefix=AHEAD
// RUN: sed s/TRIPS/3/ %s | not ptopy check - --function fill --function take 2>&1 | filecheck %s --check-prefix=EARLY

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 8x16xf32>
!slot = !pto.tensor_view<16x16xf16>
!part = !pto.partition_tensor_view<16x16xf16>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!vec = !pto.tile_buf<vec, 16x16xf16>

module attributes {pto.target_arch = "a5"} {
  // A5's library starts with credits of its own, so a third entry may replace the first too early.
  // FITS: 0 errors, 0 warnings
  // AHEAD: warning: {{.*}} race with {{.*}}, since the library's FIFO on A5 lets a producer overrun its slots
  // AHEAD: 0 errors, 1 warning
  func.func @send(%c: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant TRIPS : index
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @receive} -> i32
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
    scf.for %i = %c0 to %n step %c1 {
      pto.tpush_to_aiv(%c : !acc) {split = 1}
    }
    return
  }
  func.func @receive() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = arith.constant TRIPS : index
    %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
    pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
    %y = pto.alloc_tile : !half
    scf.for %i = %c0 to %n step %c1 {
      %x = pto.tpop_from_aic {split = 1} -> !half
      pto.trelu ins(%x : !half) outs(%y : !half)
      pto.tfree_from_aic {split = 1}
    }
    return
  }

  // The Cube core frees a GM slot on MTE1, which does not wait for the load on MTE2.
  // EARLY: error: 'pto.tstore' op writes bytes 0 to 512 of %ring on PIPE_MTE3 of vector0, in a WAR race with 'pto.tload'
  func.func @take(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %n = arith.constant TRIPS : index
    pto.aic_initialize_pipe {id = 1, dir_mask = 2, slot_size = 512, slot_num = 1} (gm_slot_tensor = %ring : !slot)
    %m = pto.alloc_tile : !mat
    scf.for %i = %c0 to %n step %c1 {
      %entry = pto.tpop_from_aiv {id = 1, split = 0} -> !slot
      %part = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c16, %c16] : !slot -> !part
      pto.barrier <PIPE_MTE2>
      pto.tload ins(%part : !part) outs(%m : !mat)
      pto.tfree_from_aiv(%entry : !slot) {id = 1, split = 0}
    }
    return
  }
  func.func @fill(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %n = arith.constant TRIPS : index
    pto.aiv_initialize_pipe {id = 1, dir_mask = 2, slot_size = 512, slot_num = 1} (gm_slot_tensor = %ring : !slot)
    %v = pto.alloc_tile : !vec
    scf.for %i = %c0 to %n step %c1 {
      %entry = pto.talloc_to_aic {id = 1, split = 0} -> !slot
      %part = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c16, %c16] : !slot -> !part
      pto.tstore ins(%v : !vec) outs(%part : !part)
      pto.tpush_to_aic(%entry : !slot) {id = 1, split = 0}
    }
    pto.barrier <PIPE_ALL>
    return
  }
}
