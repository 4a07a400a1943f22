// RUN: DIAGNOSTICS

// expected-error @+1 {{'builtin.module' op expects one block with no arguments}}
"builtin.module"() ({
}) : () -> ()

// -----

module {
  // expected-error @+1 {{'builtin.module' op expects 1 regions}}
  "builtin.module"() : () -> ()
}
