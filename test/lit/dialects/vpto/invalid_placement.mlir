// RUN: DIAGNOSTICS

module attributes {pto.target_arch = "a5"} {
  func.func @load_from_gm(%g: !pto.ptr<f32, gm>, %at: index) {
    // expected-error @+1 {{expects base to be a pointer into vec}}
    %a = pto.vlds %g[%at] : !pto.ptr<f32, gm> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @store_dist_on_a_load(%p: !pto.ptr<f32, ub>, %at: index) {
    // expected-error @+1 {{expects 'dist' to be}}
    %a = pto.vlds %p[%at] {dist = "PK_B32"} : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @nested_scopes() {
    pto.vecscope {
    // expected-error @+1 {{cannot stand in a pto.vecscope}}
    pto.vecscope {
    }
    }
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @flag_in_a_scope() {
    pto.vecscope {
    // expected-error @+1 {{cannot stand in a pto.vecscope}}
    pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    }
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @call_in_a_scope() {
    pto.vecscope {
    // expected-error @+1 {{cannot stand in a pto.vecscope}}
    func.call @call_in_a_scope() : () -> ()
    }
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @registers_on_the_cube_core() {
    pto.section.cube {
    // expected-error @+1 {{stands in cube code}}
    %m = pto.pset_b8 "PAT_ALL" : !pto.mask<b8>
    }
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @short_loop(%g: !pto.ptr<f32, gm>, %p: !pto.ptr<f32, ub>, %n: i64) {
    // expected-error @+1 {{expected loop(count, source stride, destination stride)}}
    pto.mte_ub_gm %p, %g, %n nburst(%n, %n, %n) loop(%n) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64, loop i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @padded_store(%g: !pto.ptr<f32, gm>, %p: !pto.ptr<f32, ub>, %n: i64) {
    // expected-error @+1 {{cannot take this pad}}
    pto.mte_ub_gm %p, %g, %n nburst(%n, %n, %n) pad(%n) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64, pad i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @mixed_product(%a: !pto.ptr<f16, l0a>, %b: !pto.ptr<i8, l0b>, %c: !pto.ptr<f32, l0c>, %n: i64) {
    // expected-error @+1 {{cannot multiply f16 by i8}}
    pto.mad %a, %b, %c, %n, %n, %n : !pto.ptr<f16, l0a>, !pto.ptr<i8, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @launch_of_a_plain_function(%k: i32) {
    // expected-error @+1 {{with pto.simt_entry}}
    pto.simt_launch @launch_of_a_plain_function<<<%k, %k, %k>>>(%k) : (i32) -> ()
    return
  }
}
