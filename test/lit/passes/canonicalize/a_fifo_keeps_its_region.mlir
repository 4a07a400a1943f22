// RUN: ptopy-opt %s -p canonicalize | filecheck %s

// The first end must be closed before the second takes the same flags.
// CHECK:      scf.if
// CHECK-NEXT:   pto.initialize_l2l_pipe
// CHECK:      scf.for
// CHECK-NEXT:   pto.initialize_l2l_pipe
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %true = arith.constant true
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.if %true {
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
    }
    scf.for %i = %c0 to %c1 step %c1 {
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 2, flag_base = 0} (%slots : i32) -> !pto.pipe
    }
    return
  }
}
