// RUN: DIAGNOSTICS --pto-arch=a5

func.func private @width(%t: i32) attributes {pto.simt_entry} {
  // expected-error @below {{width to be a power of two up to 32, got 12}}
  %r = pto.shuffle_up %t, %t {width = 12 : i32} : i32, i32 -> i32
  return
}

// -----

func.func private @bound(%t: i32) attributes {pto.simt_entry} {
  // expected-error @below {{bound to be from 0 to 7, got 8}}
  %r = pto.shuffle_up %t, %t {bound = 8 : i32, width = 8 : i32} : i32, i32 -> i32
  return
}

// -----

func.func private @unsaid_order(%t: i32) attributes {pto.simt_entry} {
  // expected-error @below {{needs 'signed' or 'unsigned' for i32}}
  %r = pto.redux_max %t : i32 -> i32
  return
}

// -----

func.func private @signed_float(%p: !pto.ptr<f32, gm>, %f: f32) attributes {pto.simt_entry} {
  // expected-error @below {{takes no signedness for f32}}
  %r = pto.atomic_add %p, %f signed : !pto.ptr<f32, gm>, f32 -> f32
  return
}

// -----

func.func private @bits_of_a_float(%p: !pto.ptr<f32, gm>, %f: f32) attributes {pto.simt_entry} {
  // expected-error @below {{to be i32 or i64}}
  %r = pto.atomic_or %p, %f : !pto.ptr<f32, gm>, f32 -> f32
  return
}

// -----

func.func private @wide_in_ub(%p: !pto.ptr<i64, ub>, %n: i64) attributes {pto.simt_entry} {
  // expected-error @below {{64 bits in gm only}}
  %r = pto.atomic_add %p, %n : !pto.ptr<i64, ub>, i64 -> i64
  return
}

// -----

func.func private @ldg_of_ub(%p: !pto.ptr<i32, ub>, %i: index) attributes {pto.simt_entry} {
  // expected-error @below {{a pointer into gm}}
  %r = pto.ldg %p[%i] : !pto.ptr<i32, ub> -> i32
  return
}

// -----

func.func private @no_route(%n: i64) attributes {pto.simt_entry} {
  // expected-error @below {{cannot convert i64 to f16}}
  %r = pto.convert %n round(r) nosat signed : i64 -> f16
  return
}

// -----

func.func private @unsaturated(%f: f32) attributes {pto.simt_entry} {
  // expected-error @below {{needs 'sat'}}
  %r = pto.convert %f round(r) nosat signed : f32 -> i32
  return
}

// -----

func.func private @lanes(%x: vector<2xf16>) attributes {pto.simt_entry} {
  // expected-error @below {{a cast to a wider float, got vector<2xf16> to vector<4xf32>}}
  %r = arith.extf %x : vector<2xf16> to vector<4xf32>
  return
}

// -----

func.func private @widths(%x: vector<2xf16>) attributes {pto.simt_entry} {
  // expected-error @below {{types of one width}}
  %r = llvm.bitcast %x : vector<2xf16> to i64
  return
}

// -----

func.func private @other_space(%n: i64) attributes {pto.simt_entry} {
  // expected-error @below {{!llvm.ptr<1> for gm or !llvm.ptr<6> for ub}}
  %r = llvm.inttoptr %n : i64 to !llvm.ptr<2>
  return
}

// -----

func.func private @odd_slot(%n: i64) attributes {pto.simt_entry} {
  // expected-error @below {{an even slot for 64 bits, got 3}}
  pto.keep %n {slot = 3 : i64} : i64
  return
}

// -----

func.func private @last_slot(%n: i64) attributes {pto.simt_entry} {
  // expected-error @below {{a slot from 0 to 121, got 122}}
  pto.keep %n {slot = 122 : i64} : i64
  return
}

// -----

func.func private @shared_slot(%n: i64, %t: i32) attributes {pto.simt_entry} {
  pto.keep %n {slot = 0 : i64} : i64
  // expected-error @below {{uses slot 1 a second time}}
  pto.keep %t {slot = 1 : i64} : i32
  return
}

// -----

func.func private @early_keep(%t: i32) attributes {pto.simt_entry} {
  // expected-error @below {{must come last}}
  pto.keep %t {slot = 0 : i64} : i32
  pto.threadfence
  return
}

// -----

func.func private @late_resume() attributes {pto.simt_entry} {
  pto.threadfence
  // expected-error @below {{must come first}}
  %r = pto.resume {slot = 0 : i64} : i32
  return
}
