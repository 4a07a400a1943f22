// RUN: ROUNDTRIP

!long = !pto.tile_buf<loc=acc, dtype=f32, rows=16, cols=32, v_row=?, v_col=8, blayout=col_major, slayout=row_major, fractal=1024, pad=1>
!short = !pto.tile_buf<vec, 4x8xf32>
#kind = #pto.kernel_kind<cube>

// CHECK: @types(!pto.tile_buf<acc, 16x32xf32, valid=?x8, blayout=col_major, slayout=row_major, fractal=1024, pad=1>, !pto.tile_buf<vec, 4x8xf32>,
// CHECK-SAME: !pto.ptr<f16, gm>, !pto.ptr<!pto.hif8, ub>, !pto.tensor_view<?x4xi8>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>}
func.func private @types(!long, !short, !pto.ptr<f16>, !pto.ptr<!pto.hif8, vec>, !pto.tensor_view<? x 4 x i8>) attributes {pto.kernel_kind = #kind}

// -----

// A left tile has the layout of its target, whatever is written.
// CHECK: @left(!pto.tile_buf<left, 16x16xf16, blayout=col_major, slayout=row_major>)
module attributes {pto.target_arch = "a5"} {
  func.func private @left(!pto.tile_buf<left, 16x16xf16, slayout=row_major>)
}
