// RUN: ptopy-opt %s --split-input-file -p pto-resolve-reserved-buffers | filecheck %s

// The own module comes first, even with a private function.
// CHECK-LABEL: @same_module
// CHECK-NEXT: arith.constant 512 : i32
module {
  module {
    func.func @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 256} -> i32
      return
    }
  }
  module {
    func.func private @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 512} -> i32
      return
    }
    func.func @same_module() -> i32 {
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return %slots : i32
    }
  }
}

// -----

// A private sibling is no rival to a public one.
// CHECK-LABEL: @by_logical_name
// CHECK-NEXT: arith.constant 768 : i32
module {
  module {
    func.func private @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 256} -> i32
      return
    }
  }
  module {
    func.func @mangled() attributes {pto.ptodsl.logical_name = "owner"} {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 768} -> i32
      return
    }
  }
  module {
    func.func @by_logical_name() -> i32 {
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return %slots : i32
    }
  }
}

// -----

// A declaration stands for the definition in a sibling.
// CHECK-LABEL: @past_declaration
// CHECK-NEXT: arith.constant 1024 : i32
module {
  module {
    func.func @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 1024} -> i32
      return
    }
  }
  module {
    func.func private @owner()
    func.func @past_declaration() -> i32 {
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return %slots : i32
    }
  }
}
// EXAMPLE: pto-resolve-reserved-buffers
