// RUN: ROUNDTRIP

!small = !pto.tile_buf<vec, 8x8xf32>
!large = !pto.tile_buf<vec, 16x16xf32, pad=min, compact=normal>
!acc = !pto.tile_buf<acc, 32x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!scales = !pto.tile_buf<scaling, 1x32xui64>
!mat = !pto.tile_buf<mat, 32x32xi8, blayout=col_major, slayout=row_major>

func.func @f(%small: !small, %large: !large, %acc: !acc, %scales: !scales, %mat: !mat) {
  // CHECK: pto.tfillpad ins(%arg0 : {{.*}}) outs(%arg1 : !pto.tile_buf<vec, 16x16xf32, pad=3, compact=1>)
  pto.tfillpad_expand ins(%small : !small) outs(%large : !large)
  // CHECK: pto.tmov ins(%arg2 : !pto.tile_buf<acc, {{.*}}>, %arg3 : !pto.tile_buf<scaling, {{.*}}>) outs(%arg4
  pto.tmov.fp ins(%acc, %scales : !acc, !scales) outs(%mat : !mat)
  return
}
