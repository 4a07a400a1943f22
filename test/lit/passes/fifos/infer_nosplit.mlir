// RUN: ptopy-opt %s --split-input-file -p pto-infer-validate-pipe-init | filecheck %s

// One end settles both: by its users, by its attribute, or else as false.
// CHECK: slot_size = 64, slot_num = 8, nosplit = true}
// CHECK: slot_size = 128, slot_num = 8, nosplit = true}
// CHECK: slot_size = 256, slot_num = 8, nosplit = false}
// CHECK: slot_size = 64, slot_num = 8, nosplit = true}
// CHECK: slot_size = 128, slot_num = 8, nosplit = true}
// CHECK: slot_size = 256, slot_num = 8, nosplit = false}
func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
  %b = pto.import_reserved_buffer {name = "b", peer_func = @consumer} -> i32
  %c = pto.import_reserved_buffer {name = "c", peer_func = @consumer} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
  %q = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8, nosplit = true} (%b : i32) -> !pto.pipe
  %r = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 256, slot_num = 8} (%c : i32) -> !pto.pipe
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  %b = pto.reserve_buffer {name = "b", size = 8192, location = <vec>, auto = false, base = 8192} -> i32
  %c = pto.reserve_buffer {name = "c", size = 8192, location = <vec>, auto = false, base = 16384} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
  %q = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8} (%b : i32) -> !pto.pipe
  %r = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 256, slot_num = 8} (%c : i32) -> !pto.pipe
  pto.tfree(%p : !pto.pipe) {split = 0}
  return
}

// -----

// Children that each hold both ends of the FIFO 0 have nothing to do with each other.
// CHECK-COUNT-2: nosplit = true
// CHECK-COUNT-2: nosplit = false
!slot = !pto.tensor_view<16x16xf32>
module {
  module {
    func.func @producer(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
    func.func @consumer(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      pto.tfree(%p : !pto.pipe) {split = 0}
      return
    }
  }
  module {
    func.func @producer(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      return
    }
    func.func @consumer(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
      pto.tfree(%p : !pto.pipe) {split = 1}
      return
    }
  }
}
// EXAMPLE: pto-infer-validate-pipe-init
