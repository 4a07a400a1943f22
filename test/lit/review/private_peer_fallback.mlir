// RUN: ptopy-opt %s -p pto-resolve-reserved-buffers --review private-peer-fallback=reviewed 2>&1 | filecheck %s --check-prefix=REVIEWED
// RUN: not ptopy-opt %s -p pto-resolve-reserved-buffers --review private-peer-fallback=suggested 2>&1 | filecheck %s --check-prefix=SUGGESTED
// RUN: not ptopy-opt %s -p pto-resolve-reserved-buffers --review private-peer-fallback=fixed 2>&1 | filecheck %s --check-prefix=FIXED

// REVIEWED-LABEL: @borrower
// REVIEWED-NEXT: arith.constant 1024
// SUGGESTED: error: {{.*}}expects 'peer_func' to reference an existing func.func
// FIXED: error: {{.*}}it is private
module {
  module {
    func.func private @owner() {
      %at = pto.reserve_buffer {name = "slots", size = 512, location = #pto.address_space<vec>, auto = false, base = 1024} -> i32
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
