// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!row = !pto.tile_buf<vec, 1x32xf32>
!rows = !pto.tile_buf<vec, 2x32xf32>
!ints = !pto.tile_buf<vec, 1x32xi32>

func.func @tiles(%row: !row, %rows: !rows, %ints: !ints, %tmp: !ints, %counts: !ints, %k: f32) {
  // CHECK: pto.tgather ins(%arg1, %arg2, %arg3 : {{.*}}) outs(%arg0 : !pto.tile_buf<vec, 1x32xf32>){{$}}
  // CPP: TGATHER(row, rows, ints, tmp);
  pto.tgather ins(%rows, %ints, %tmp : !rows, !ints, !ints) outs(%row : !row)
  // CHECK: pto.tgather ins(%arg1, {maskPattern = #pto.mask_pattern<P0101>} : {{.*}}>, "row") outs(%arg0
  // CPP: TGATHER<VecF32_1x32, VecF32_2x32, MaskPattern::P0101>(row, rows);
  pto.tgather ins(%rows, {maskPattern = #pto.mask_pattern<P0101>} : !rows, "row") outs(%row : !row)
  // CPP: TGATHER<VecF32_1x32, VecF32_2x32, MaskPattern::P1010, GatherAxis::GATHER_COL>(row, rows);
  pto.tgather ins(%rows, {maskPattern = #pto.mask_pattern<P1010>} : !rows, "col") outs(%row : !row)
  // CHECK: pto.tgatherb ins(%arg1, %arg2 :
  // CPP: TGATHERB(row, rows, ints);
  pto.tgatherb ins(%rows, %ints : !rows, !ints) outs(%row : !row)
  // CHECK: pto.tscatter ins(%arg0, %arg2 : {{.*}}) outs(%arg1
  // CPP: TSCATTER(rows, row, ints);
  pto.tscatter ins(%row, %ints : !row, !ints) outs(%rows : !rows)
  // CHECK: pto.tscatter ins(%arg0, {maskPattern = #pto.mask_pattern<P1010>} : {{.*}}, "col") outs(%arg1
  // CPP: TSCATTER<pto::MaskPattern::P1010, pto::ScatterAxis::SCATTER_COL>(rows, row);
  pto.tscatter ins(%row, {maskPattern = #pto.mask_pattern<P1010>} : !row, "col") outs(%rows : !rows)
  return
}

// -----

!table = !pto.partition_tensor_view<64x16xf16>
!places = !pto.partition_tensor_view<16x16xi32>
!rows = !pto.tile_buf<vec, 8x16xf16>
!by_row = !pto.tile_buf<vec, 1x8xi32>
!by_element = !pto.tile_buf<vec, 8x16xi32>
!boxed = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>

module attributes {pto.target_arch = "a5"} {
  func.func @tables(%table: !table, %rows: !rows, %by_row: !by_row, %by_element: !by_element,
                    %boxed: !boxed, %places: !places, %work: !table) {
    // CHECK: pto.mgather ins(%arg0, %arg2 : {{.*}} {coalesce = #pto<coalesce row>, gatherOob = #pto<gather_oob wrap>}
    // CPP: MGATHER<pto::Coalesce::Row, pto::GatherOOB::Wrap>(rows, table, by_row);
    pto.mgather ins(%table, %by_row : !table, !by_row) outs(%rows : !rows)
      {coalesce = #pto<coalesce row>, gatherOob = #pto<gather_oob wrap>}
    // CHECK: pto.mgather ins(%arg0, %arg5, %arg6 : {{.*}}) outs(%arg4
    // CPP: MGATHER<pto::Coalesce::Elem>(boxed, table, places, work);
    pto.mgather ins(%table, %places, %work : !table, !places, !table) outs(%boxed : !boxed)
      {coalesce = #pto<coalesce elem>}
    // CPP: MSCATTER(table, rows, by_row);
    pto.mscatter ins(%rows, %by_row : !rows, !by_row) outs(%table : !table)
    // CPP: MSCATTER<pto::Coalesce::Elem>(table, rows, by_element);
    pto.mscatter ins(%rows, %by_element : !rows, !by_element) outs(%table : !table)
    // CHECK: {coalesce = #pto<coalesce row>, scatterOob = #pto<scatter_oob skip>, scatterConflict = #pto<scatter_conflict last>}
    // CPP: MSCATTER<pto::Coalesce::Row, pto::ScatterAtomicOp::None, pto::ScatterOOB::Skip, pto::ScatterConflict::Last>(
    pto.mscatter ins(%rows, %by_row : !rows, !by_row) outs(%table : !table)
      {coalesce = #pto<coalesce row>, scatterConflict = #pto<scatter_conflict last>, scatterOob = #pto<scatter_oob skip>}
    return
  }
}
