// RUN: ptopy-opt %s --split-input-file -p pto-resolve-reserved-buffers | filecheck %s

// Two kernels, each in two halves.
// CHECK-COUNT-2: slot_num = 8, flag_base = 0}
// CHECK-COUNT-2: slot_num = 2, flag_base = 0}
module {
  module {
    func.func @first(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
  module {
    func.func @first(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
  module {
    func.func @second(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
  module {
    func.func @second(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
}

// -----

// Their Cube halves are compiled elsewhere.
// CHECK: slot_num = 8, flag_base = 0}
// CHECK: slot_num = 2, flag_base = 0}
module {
  module {
    func.func @first(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
  module {
    func.func @second(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2}
          (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
  }
}
