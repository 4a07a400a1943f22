// RUN: ptopy-opt %s -t cpp | filecheck %s

// A vec tile counts FP4 pairs and the library counts values. A Cube tile counts values already.
// CHECK-DAG: Tile<TileType::Vec, float4_e2m1x2_t, 8, 64, BLayout::RowMajor, -1, -1,
// CHECK-DAG: Tile<TileType::Left, float4_e2m1x2_t, 16, 64, BLayout::ColMajor, 16, 64,
// CHECK-DAG: Tile<TileType::ScaleLeft, float8_e8m0_t, 16, 2,
// CHECK: pairs(rows, cols * 2);
// CHECK: pairs.SetValidShape(rows, rows * 2);
// CHECK: pairs.GetValidCol() / 2;
!pairs = !pto.tile_buf<vec, 8x32x!pto.f4E2M1x2, valid=?x?>
!left = !pto.tile_buf<left, 16x64x!pto.f4E2M1x2, blayout=col_major, slayout=row_major>
!scales = !pto.tile_buf<scaling, 16x2x!pto.f8E8M0, slayout=row_major, fractal=32>
module attributes {pto.target_arch = "a5"} {
  func.func @units(%rows: index, %cols: index, %left: !left, %scales: !scales) -> index {
    %pairs = pto.alloc_tile valid_row = %rows valid_col = %cols : !pairs
    pto.set_validshape %pairs, %rows, %rows : !pairs
    %r, %c = pto.get_validshape %pairs : !pairs
    return %c : index
  }
}
