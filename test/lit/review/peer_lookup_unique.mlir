// RUN: ptopy-opt %s -p pto-resolve-reserved-buffers --review peer-lookup-unique=reviewed 2>&1 | filecheck %s --check-prefix=REVIEWED
// RUN: not ptopy-opt %s -p pto-resolve-reserved-buffers --review peer-lookup-unique=suggested 2>&1 | filecheck %s --check-prefix=SUGGESTED
// RUN: not ptopy-opt %s -p pto-resolve-reserved-buffers --review peer-lookup-unique=fixed 2>&1 | filecheck %s --check-prefix=FIXED

// REVIEWED-LABEL: @borrower
// REVIEWED-NEXT: arith.constant 1024
// SUGGESTED: error: {{.*}}expects 'peer_func' to reference an existing func.func
// FIXED: error: {{.*}}ambiguous peer_func
// FIXED-COUNT-2: note: candidate: @owner
module {
  module {
    func.func @owner() {
      %at = pto.reserve_buffer {name = "slots", size = 512, location = #pto.address_space<vec>, auto = false, base = 1024} -> i32
      return
    }
  }
  module {
    func.func @owner() {
      %at = pto.reserve_buffer {name = "slots", size = 512, location = #pto.address_space<vec>, auto = false, base = 2048} -> i32
      return
    }
  }
  module {
    func.func @borrower() -> i32 {
      %at = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return %at : i32
    }
  }
}
