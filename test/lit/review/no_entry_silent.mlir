// RUN: ptopy-opt %s --split-input-file -p pto-lower 2>&1 | filecheck %s --check-prefix=SILENT
// RUN: ptopy-opt %s --split-input-file -p pto-lower --review no-entry-silent=reviewed 2>&1 | filecheck %s --check-prefix=SILENT
// RUN: ptopy-opt %s --split-input-file -p pto-lower --review no-entry-silent=suggested 2>&1 | filecheck %s --check-prefix=EACH
// RUN: ptopy-opt %s --split-input-file -p pto-lower --review no-entry-silent=fixed 2>&1 | filecheck %s --check-prefix=WHOLE

// SILENT-NOT: warning
// SILENT: @unmarked

// EACH: warning: {{.*}}no entry
// EACH-NEXT: @unmarked
// WHOLE: warning: {{.*}}no entry
// WHOLE-NEXT: @unmarked
func.func @unmarked() {
  return
}

// -----

// The suggestion spares the callee, but not a library that the input exports.
// WHOLE-NOT: warning
module {
  module {
    func.func private @callee()
    func.func @launch() attributes {pto.entry} {
      func.call @callee() : () -> ()
      return
    }
  }
  module {
    func.func @callee() attributes {pto.visibility = "external"} {
      return
    }
  }
  module {
    // EACH: warning: {{.*}}no entry
    // EACH-NEXT: @library
    func.func @library() attributes {pto.visibility = "external"} {
      return
    }
  }
}
