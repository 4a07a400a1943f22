// RUN: DIAGNOSTICS

func.func @f() {
  // expected-error @+1 {{to reference an existing func.func, but none is 'owner'}}
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
  return
}

// -----

// A symbol does not outrank a logical name.
module {
  module {
    // expected-note @+1 {{candidate: @owner}}
    func.func @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
      return
    }
  }
  module {
    // expected-note @+1 {{candidate: @owner_v2}}
    func.func @owner_v2() attributes {pto.ptodsl.logical_name = "owner"} {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
      return
    }
  }
  module {
    func.func @f() {
      // expected-error @+1 {{has an ambiguous peer_func: 2 functions are 'owner'}}
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return
    }
  }
}

// -----

module {
  module {
    // expected-note @+1 {{candidate: @owner}}
    func.func private @owner() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
      return
    }
  }
  module {
    func.func @f() {
      // expected-error @+1 {{cannot see the peer_func 'owner': it is private}}
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return
    }
  }
}

// -----

// Nothing is read into the spelling of a symbol.
module {
  module {
    func.func @owner__ptodsl_1() {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
      return
    }
  }
  module {
    func.func @f() {
      // expected-error @+1 {{but none is 'owner'}}
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @owner} -> i32
      return
    }
  }
}
