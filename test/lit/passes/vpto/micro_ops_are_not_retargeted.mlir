// RUN: not ptopy compile %s 2>&1 | filecheck %s

// CHECK: note: --out-dir DIR writes it as a unit
// CHECK-NOT: retargets
module attributes {pto.backend = "vpto", pto.target_arch = "a5"} {
  func.func @fence() attributes {pto.entry} {
    pto.vecscope {
      pto.mem_bar "VV_ALL"
    }
    return
  }
}
