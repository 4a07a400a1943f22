// RUN: DIAGNOSTICS --pto-arch=a5

func.func @too_many_threads() {
  // expected-error @below {{expects 1 to 2048 threads, got 64 x 64 x 1}}
  pto.section.simt<<<64, 64, 1>>> {
  }
  return
}

// -----

func.func @nested() {
  pto.section.simt<<<1, 1, 1>>> {
    // expected-error @below {{cannot run on threads}}
    pto.section.simt<<<1, 1, 1>>> {
    }
  }
  return
}

// -----

func.func @wrong_yield(%k: index) {
  %out = pto.fusion_region {
    // expected-error @below {{expects operands of types (i32), got (index)}}
    pto.yield(%k) : (index) -> ()
  } : i32
  return
}
