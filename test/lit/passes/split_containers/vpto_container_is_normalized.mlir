// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p vpto-normalize-container | filecheck %s

// CHECK:      module attributes {pto.target_arch = "a5"} {
// CHECK-NEXT:   module attributes {pto.kernel_kind = #pto.kernel_kind<cube>, pto.target_arch = "a5"} {
// CHECK-NEXT:     func.func @bare
module attributes {pto.kernel_kind = #pto.kernel_kind<cube>, pto.target_arch = "a5"} {
  func.func @bare() {
    return
  }
}
// EXAMPLE: vpto-normalize-container

// -----

module {
  // expected-error @below {{expected VPTO kernel submodule to carry 'pto.kernel_kind'}}
  module {
  }
}

// -----

// expected-error @below {{stands outside the kernel submodules}}
func.func @kindless() {
  return
}
