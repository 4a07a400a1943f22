// RUN: DIAGNOSTICS -p pto-split-backend-container

// expected-error @below {{has an invalid pto.backend 'llvm'}}
module attributes {pto.backend = "llvm"} {
}

// -----

module {
  module {
    // expected-error @below {{no child exports 'work'}}
    func.func private @work()
    func.func @launch() attributes {pto.entry} {
      func.call @work() : () -> ()
      return
    }
  }
  module {
    func.func @other() {
      return
    }
  }
}

// -----

module {
  module {
    // expected-error @below {{no child exports 'work'}}
    func.func private @work()
    func.func @launch() attributes {pto.entry} {
      func.call @work() : () -> ()
      return
    }
  }
  module {
    func.func @work() {
      return
    }
  }
}

// -----

module {
  module {
    // expected-error @below {{declares 'work' as () -> (), but another child has it as (i32) -> ()}}
    func.func private @work()
    func.func @launch() attributes {pto.entry} {
      func.call @work() : () -> ()
      return
    }
  }
  module {
    func.func @work(%v: i32) attributes {pto.visibility = "external"} {
      return
    }
  }
}

// -----

module {
  module {
    // expected-error @below {{only the host can call}}
    func.func private @work()
    func.func @launch() attributes {pto.entry} {
      func.call @work() : () -> ()
      return
    }
  }
  module {
    func.func @work() attributes {pto.entry} {
      return
    }
  }
}

// -----

module {
  module {
    func.func @launch() attributes {pto.entry} {
      return
    }
  }
  module {
    // expected-error @below {{which another child exports too}}
    func.func @launch() attributes {pto.entry} {
      return
    }
  }
}

// -----

module attributes {pto.backend = "vpto"} {
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @launch() attributes {pto.entry} {
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    // expected-error @below {{disagree on host stub signature}}
    func.func @launch(%v: i32) attributes {pto.entry} {
      return
    }
  }
}

// -----

module {
  module {
    func.func @a() attributes {pto.ptodsl.logical_name = "both"} {
      return
    }
    // expected-error @below {{ambiguous in-child logical reference '@both'}}
    func.func @b() attributes {pto.ptodsl.logical_name = "both"} {
      return
    }
  }
}

// -----

module {
  module attributes {pto.target_arch = "a5"} {
  }
  // expected-error @below {{targets A2/A3, but the first child targets A5}}
  module attributes {pto.target_arch = "a3"} {
  }
}

// -----

module {
  module {
    // expected-error @below {{ambiguous cross-child function reference to 'work'}}
    func.func private @work()
    func.func @launch() attributes {pto.entry} {
      func.call @work() : () -> ()
      return
    }
  }
  module {
    func.func @work() {
      return
    }
  }
  module {
    func.func @work() attributes {pto.visibility = "external"} {
      return
    }
  }
}
