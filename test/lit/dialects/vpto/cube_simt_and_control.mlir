// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func private @threads(%p: !pto.ptr<f32, ub>) attributes {pto.simt_entry} {
    return
  }

  func.func @ops(%a: !pto.ptr<i8, l0a>, %b: !pto.ptr<i8, l0b>, %c: !pto.ptr<i32, l0c>, %p: !pto.ptr<f32, ub>, %n: i64, %k: i32) {
    // CHECK: pto.mad_acc %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<i8, l0a>, !pto.ptr<i8, l0b>, !pto.ptr<i32, l0c>, i64, i64, i64
    pto.mad_acc %a, %b, %c, %n, %n, %n : !pto.ptr<i8, l0a>, !pto.ptr<i8, l0b>, !pto.ptr<i32, l0c>, i64, i64, i64
    // CHECK: pto.store_vfsimt_info %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : i32, i32, i32
    pto.store_vfsimt_info %k, %k, %k : i32, i32, i32
    // CHECK: pto.simt_launch @threads<<<%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}>>>(%{{[^ ]+}}) : (!pto.ptr<f32, ub>) -> ()
    pto.simt_launch @threads<<<%k, %k, %k>>>(%p) : (!pto.ptr<f32, ub>) -> ()
    // CHECK: pto.prmt %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : i32, i32, i32 -> i32
    %bytes = pto.prmt %k, %k, %k : i32, i32, i32 -> i32
    // CHECK: pto.get_ctrl : i64
    %modes = pto.get_ctrl : i64
    // CHECK: pto.set_ctrl %{{[^ ]+}} : i64
    pto.set_ctrl %modes : i64
    return
  }
}
