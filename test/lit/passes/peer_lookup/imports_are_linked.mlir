// RUN: ptopy-opt %s -p pto-resolve-peers | filecheck %s
// RUN: ptopy-opt %s -p pto-resolve-peers | ptopy-opt -p pto-resolve-peers | filecheck %s

module {
  module {
    // CHECK-LABEL: @vector_7f3a
    func.func @vector_7f3a() attributes {pto.ptodsl.logical_name = "vector"} {
      // CHECK-NEXT: name = "unused", {{.*}} auto = true} -> i32
      %unused = pto.reserve_buffer {name = "unused", size = 256, location = <vec>, auto = true} -> i32
      // CHECK: name = "c2v", {{.*}} {pto.reservation = 1 : i32}
      %slots = pto.reserve_buffer {name = "c2v", size = 256, location = <vec>, auto = true} -> i32
      // CHECK-NEXT: name = "v2c", peer_func = @cube} {pto.reservation = 0 : i32}
      %theirs = pto.import_reserved_buffer {name = "v2c", peer_func = @cube} -> i32
      return
    }
  }
  module {
    // CHECK-LABEL: @cube(
    func.func @cube() {
      // CHECK-NEXT: name = "v2c", {{.*}} {pto.reservation = 0 : i32}
      %slots = pto.reserve_buffer {name = "v2c", size = 256, location = <mat>, auto = true} -> i32
      // CHECK-NEXT: name = "c2v", peer_func = @vector} {pto.reservation = 1 : i32}
      %theirs = pto.import_reserved_buffer {name = "c2v", peer_func = @vector} -> i32
      return
    }
  }
}
// EXAMPLE: pto-resolve-peers
