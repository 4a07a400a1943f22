// RUN: DIAGNOSTICS -p pto-warn-no-entry

// expected-warning @below {{no entry}}
func.func @unmarked() {
  return
}
// EXAMPLE: pto-warn-no-entry

// -----

func.func @library() attributes {pto.visibility = "external"} {
  return
}
