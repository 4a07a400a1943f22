// RUN: ptopy-opt %s -p pto-lower-trace-markers --split-input-file --verify-diagnostics

func.func @unknown_source() {
  // expected-error @+1 {{follows 'lod', which no marker is named}}
  pto.trace_marker instant "load" {follows = ["lod"]}
  return
}

// -----

func.func @payload_on_an_end(%i: index) {
  // expected-error @+1 {{ends a range, so it takes no payload}}
  pto.trace_marker end "load" payload(%i : index)
  return
}

// -----

func.func @no_name() {
  // expected-error @+1 {{not empty}}
  pto.trace_marker instant ""
  return
}

// -----

func.func @seventeen_lanes() {
  pto.trace_marker instant "x" {lane = "1"}
  pto.trace_marker instant "x" {lane = "2"}
  pto.trace_marker instant "x" {lane = "3"}
  pto.trace_marker instant "x" {lane = "4"}
  pto.trace_marker instant "x" {lane = "5"}
  pto.trace_marker instant "x" {lane = "6"}
  pto.trace_marker instant "x" {lane = "7"}
  pto.trace_marker instant "x" {lane = "8"}
  pto.trace_marker instant "x" {lane = "9"}
  pto.trace_marker instant "x" {lane = "10"}
  pto.trace_marker instant "x" {lane = "11"}
  pto.trace_marker instant "x" {lane = "12"}
  pto.trace_marker instant "x" {lane = "13"}
  pto.trace_marker instant "x" {lane = "14"}
  pto.trace_marker instant "x" {lane = "15"}
  pto.trace_marker instant "x" {lane = "16"}
  // expected-error @+1 {{names a lane beyond the 16}}
  pto.trace_marker instant "x" {lane = "17"}
  return
}

// -----

module attributes {pto.backend = "vpto"} {
  func.func @compiled_by_another() {
    // expected-error @+1 {{cannot be traced under the vpto backend}}
    pto.trace_marker instant "x"
    return
  }
}
