// RUN: ptopy compile %s --review container-check-vacuous=reviewed 2>&1 | filecheck %s --check-prefix=REVIEWED
// RUN: not ptopy compile %s --review container-check-vacuous=suggested 2>&1 | filecheck %s --check-prefix=SUGGESTED
// RUN: not ptopy compile %s --review container-check-vacuous=fixed 2>&1 | filecheck %s --check-prefix=FIXED

// REVIEWED-NOT: loose
// REVIEWED: void launch(
// REVIEWED-NOT: loose
// SUGGESTED: .mlir: error: found non-module top-level ops
module {
  // FIXED: error: 'func.func' op stands beside child modules
  // FIXED-NEXT: @loose
  func.func @loose() {
    return
  }
  module {
    func.func @launch() attributes {pto.entry} {
      return
    }
  }
  module {
  }
}
