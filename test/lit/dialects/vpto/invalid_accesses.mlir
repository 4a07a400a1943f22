// RUN: DIAGNOSTICS

module attributes {pto.target_arch = "a5"} {
  func.func @offsets_of_another_width(%s: !pto.vreg<128xui16>, %m: !pto.mask<b32>, %p: !pto.ptr<f32, ub>) {
    // expected-error @+1 {{cannot reach elements of f32 with the offsets}}
    %r = pto.vgather2 %p, %s, %m : !pto.ptr<f32, ub>, !pto.vreg<128xui16>, !pto.mask<b32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @lanes_of_another_width(%i: !pto.vreg<64xi32>, %s: !pto.vreg<128xui16>, %m: !pto.mask<b32>, %p: !pto.ptr<f32, ub>) {
    // expected-error @+1 {{expects lanes of 32 bits for elements of f32}}
    pto.vscatter %s, %p, %i, %m : !pto.vreg<128xui16>, !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @mask_of_another_width(%i: !pto.vreg<64xi32>, %b: !pto.mask<b8>, %p: !pto.ptr<f32, ub>) {
    // expected-error @+1 {{expects !pto.mask<b32> for the lanes}}
    %r = pto.vgather2 %p, %i, %b : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b8> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @float_offsets(%a: !pto.vreg<64xf32>, %m: !pto.mask<b32>, %p: !pto.ptr<f32, ub>) {
    // expected-error @+1 {{offsets to be i32 or ui32}}
    %r = pto.vgatherb %p, %a, %m : !pto.ptr<f32, ub>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @bytes_by_words(%i: !pto.vreg<64xi32>, %m: !pto.mask<b32>, %p: !pto.ptr<f32, ub>) {
    // expected-error @+1 {{expects elements of 16 bits, or of 32, on both sides}}
    %r = pto.vgather2_bc %p, %i, %m : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<256xui8>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @float_indices(%a: !pto.vreg<64xf32>) {
    // expected-error @+1 {{expects indices to hold integers as wide as those of input}}
    %r = pto.vselr %a, %a : !pto.vreg<64xf32>, !pto.vreg<64xf32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @moving_immediate(%p: !pto.ptr<f32, ub>, %at: index) {
    // expected-error @+1 {{expects a constant offset}}
    %r = pto.pldi %p[%at], "NORM" : !pto.ptr<f32, ub>, index -> !pto.mask<b32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @moving_word(%w: !pto.ptr<ui32, ub>, %k: i32) {
    // expected-error @+1 {{expects a constant offset from -128 to 127}}
    pto.sprsti "AR", %w[%k] : !pto.ptr<ui32, ub>, i32
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @stream_of_byte_masks(%b: !pto.mask<b8>, %w: !pto.ptr<ui32, ub>, %t: !pto.align) {
    // expected-error @+1 {{expects a mask of b16 or b32}}
    %r:2 = pto.pstu %t, %b, %w : !pto.align, !pto.mask<b8>, !pto.ptr<ui32, ub> -> !pto.align, !pto.ptr<ui32, ub>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @stream_into_other_words(%m: !pto.mask<b32>, %q: !pto.ptr<i16, ub>, %t: !pto.align) {
    // expected-error @+1 {{base to be ui32 or i32}}
    %r:2 = pto.pstu %t, %m, %q : !pto.align, !pto.mask<b32>, !pto.ptr<i16, ub> -> !pto.align, !pto.ptr<i16, ub>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @float_carry(%a: !pto.vreg<64xf32>, %m: !pto.mask<b32>) {
    // expected-error @+1 {{lhs to be i32 or ui32}}
    %r:2 = pto.vaddc %a, %a, %m : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>, !pto.mask<b32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @hybrid_rounding(%a: !pto.vreg<64xf32>, %m: !pto.mask<b32>) {
    // expected-error @+1 {{has the hybrid rounding H only for !pto.hif8}}
    %r = pto.vcvt %a, %m {rnd = "H"} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xi32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @uncached_vec(%q: !pto.ptr<i16, ub>, %at: index) {
    // expected-error @+1 {{expects ptr to be in gm}}
    %r = pto.ld_dev %q[%at] : !pto.ptr<i16, ub> -> i16
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @sort_of_integers(%w: !pto.ptr<ui32, ub>, %at: index) {
    // expected-error @+1 {{src to be f16 or f32}}
    pto.vbitsort %w, %w, %w, %at : !pto.ptr<ui32, ub>, !pto.ptr<ui32, ub>, !pto.ptr<ui32, ub>, index
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @sort_in_a_scope(%q: !pto.ptr<i16, ub>) {
    pto.vecscope {
      // expected-error @+1 {{cannot stand in a pto.vecscope}}
      pto.vtranspose %q, %q : !pto.ptr<i16, ub>, !pto.ptr<i16, ub>
    }
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @argument_of_another_type(%k: i32) {
    // expected-error @+1 {{expects a block argument like each operand}}
    pto.strict_vecscope(%k) {
    ^bb0(%n: i64):
    } : (i32) -> ()
    return
  }
}
