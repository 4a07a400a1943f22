// RUN: ptopy-opt %s -p pto-assign-default-frontend-pipe-id | filecheck %s

// CHECK: pto.tfree_from_aic {id = 0, split = 1}
// CHECK-NEXT: pto.tfree_from_aic {id = 4, split = 1}
func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  pto.aiv_initialize_pipe {id = 4, dir_mask = 1, slot_size = 64} (c2v_consumer_buf = %slots : i32)
  pto.tfree_from_aic {split = 1}
  pto.tfree_from_aic {id = 4, split = 1}
  return
}
// EXAMPLE: pto-assign-default-frontend-pipe-id
