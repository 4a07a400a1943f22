// RUN: DIAGNOSTICS

func.func @rank(%a: !pto.local_array<2x3xf32>, %i: index) {
  // expected-error @below {{expects 2 indices, one for each axis, got 1}}
  %x = pto.local_array_get %a[%i] : !pto.local_array<2x3xf32> -> f32
  return
}

// -----

func.func @element(%a: !pto.local_array<2x3xf32>, %i: index, %x: i32) {
  // expected-error @below {{same element type, got f32 and i32}}
  pto.local_array_set %a[%i, %i], %x : !pto.local_array<2x3xf32>, i32
  return
}

// -----

func.func @dynamic() {
  // expected-error @below {{constant extents above 0}}
  %a = pto.declare_local_array -> !pto.local_array<?xf32>
  return
}

// -----

func.func @escape(%c: i1, %a: !pto.local_array<2x3xf32>) {
  %r = scf.if %c -> !pto.local_array<2x3xf32> {
    // expected-error @below {{must not escape the scope that declares it, but is passed to 'scf.yield'}}
    %inner = pto.declare_local_array -> !pto.local_array<2x3xf32>
    scf.yield %inner : !pto.local_array<2x3xf32>
  } else {
    scf.yield %a : !pto.local_array<2x3xf32>
  }
  return
}

// -----

func.func @field_type() {
  // expected-error @below {{expected a field of '!pto.struct' to be}}
  %s = pto.declare_struct -> !pto.struct<i1>
  return
}

// -----

func.func @short_path(%s: !pto.struct<i8, !pto.struct<f32>>) {
  // expected-error @below {{expects the path to end at a scalar}}
  %x = pto.struct_get %s[1] : !pto.struct<i8, !pto.struct<f32>> -> f32
  return
}

// -----

func.func @long_path(%s: !pto.struct<i8, !pto.struct<f32>>) {
  // expected-error @below {{goes on past the scalar i8}}
  %x = pto.struct_get %s[0, 0] : !pto.struct<i8, !pto.struct<f32>> -> i8
  return
}

// -----

func.func @field_index(%s: !pto.struct<i8, !pto.struct<f32>>, %x: i8) {
  // expected-error @below {{expects a field index from 0 to 1, got 2}}
  pto.struct_set %s[2], %x : !pto.struct<i8, !pto.struct<f32>>, i8
  return
}

// -----

func.func @two_integers(%x: i32) {
  // expected-error @below {{expects a pointer on one side}}
  %y = pto.castptr %x : i32 -> i64
  return
}

// -----

func.func @two_spaces(%p: !pto.ptr<i8>) {
  // expected-error @below {{in one space, got gm and vec}}
  %q = pto.castptr %p : !pto.ptr<i8> -> !pto.ptr<i8, ub>
  return
}

// -----

func.func @to_index(%x: i64) {
  // expected-error @below {{got index}}
  %p = pto.inttoptr %x : i64 -> !pto.ptr<index>
  return
}
