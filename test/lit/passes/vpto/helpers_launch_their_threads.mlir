// RUN: DIAGNOSTICS -p pto-materialize-tileop-sections

module attributes {pto.target_arch = "a5"} {
  func.func private @threads(%k: i32) attributes {pto.tileop.helper} {
    // expected-error @+1 {{must not contain SIMT operations directly}}
    %bytes = pto.prmt %k, %k, %k : i32, i32, i32 -> i32
    return
  }
}

// -----

!p = !pto.ptr<i8, ub>
!g = !pto.ptr<i8, gm>

module attributes {pto.target_arch = "a5"} {
  func.func private @copies(%n: i64) attributes {pto.tileop.helper} {
    %p = pto.castptr %n : i64 -> !p
    %g = pto.castptr %n : i64 -> !g
    // expected-error @+1 {{must not contain MTE data movement}}
    pto.mte_ub_gm %p, %g, %n nburst(%n, %n, %n) : !p, !g, i64, i64, i64, i64
    return
  }
}
