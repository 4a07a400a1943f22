// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -p pto-materialize-implicit-tmp -t cpp | filecheck %s --check-prefix=CPP

!values = !pto.tile_buf<vec, 1x128xf32>
!indices = !pto.tile_buf<vec, 1x128xui32>
!short = !pto.tile_buf<vec, 1x40xf32, valid=1x33>
!records = !pto.tile_buf<vec, 1x256xf32>

func.func @sorts(%a: !values, %b: !values, %idx: !indices, %short: !short, %sorted: !records,
                 %merged: !records, %length: i32, %taken: vector<4xi16>) {
  // CPP: pto::MrgSortExecutedNumList taken)
  // CHECK: pto.tsort32 ins(%arg0, %arg2 : {{.*}}) outs(%arg4
  // CPP: TSORT32(sorted, a, idx);
  pto.tsort32 ins(%a, %idx : !values, !indices) outs(%sorted : !records)
  // The library pads the 33 values to 64, which is more than the source tile holds.
  // CPP: VecF32_1x64 scratch;
  // CPP: TSORT32(sorted, {{short.*}}, idx, scratch);
  pto.tsort32 ins(%short, %idx : !short, !indices) outs(%sorted : !records)
  // CHECK: pto.tmrgsort ins(%arg4, %arg6 : {{.*}}, i32) outs(%arg5 : !pto.tile_buf<vec, 1x256xf32>){{$}}
  // CPP: TMRGSORT(merged, sorted, length);
  pto.tmrgsort ins(%sorted, %length : !records, i32) outs(%merged : !records)
  // CHECK: pto.tmrgsort ins(%arg0, %arg1, %arg4 {exhausted = true} : {{.*}}) outs(%arg5, %arg7 : {{.*}}, vector<4xi16>){{$}}
  // CPP: TMRGSORT<VecF32_1x256, VecF32_1x256, VecF32_1x128, VecF32_1x128, true>(merged, taken, sorted, a, b);
  pto.tmrgsort ins(%a, %b, %sorted {exhausted = true} : !values, !values, !records)
    outs(%merged, %taken : !records, vector<4xi16>)
  // CHECK: %cst = arith.constant dense<[1, 2, 3, -1]> : vector<4xi16>
  // CPP: pto::MrgSortExecutedNumList counts = {1, 2, 3, 65535};
  %counts = arith.constant dense<[1, 2, 3, -1]> : vector<4xi16>
  // CHECK: pto.tmrgsort ins(%arg0, %arg1 no_tmp {exhausted = false} :
  // CPP: VecF32_1x256 [[SCRATCH:scratch.*]];
  // CPP: false>(merged, counts, [[SCRATCH]], a, b);
  pto.tmrgsort ins(%a, %b no_tmp : !values, !values) outs(%merged, %counts : !records, vector<4xi16>)
  return
}

// -----

!keys = !pto.tile_buf<vec, 32x16xui16>
!filter = !pto.tile_buf<vec, 32x1xui8, blayout=col_major>
!bins = !pto.tile_buf<vec, 32x256xui32>

module attributes {pto.target_arch = "a5"} {
  func.func @histograms(%keys: !keys, %filter: !filter, %bins: !bins) {
    // CHECK: pto.thistogram ins(%arg0, %arg1 : {{.*}}) outs(%arg2 : !pto.tile_buf<vec, 32x256xui32>){{$}}
    // CPP: THISTOGRAM<HistByte::BYTE_1>(bins, keys, filter);
    pto.thistogram ins(%keys, %filter : !keys, !filter) outs(%bins : !bins) {byte = 1 : i32}
    // CHECK: outs(%arg2 : !pto.tile_buf<vec, 32x256xui32>) {isMSB = false}
    // CPP: THISTOGRAM<HistByte::BYTE_0>(bins, keys, filter);
    pto.thistogram ins(%keys, %filter : !keys, !filter) outs(%bins : !bins) {isMSB = false}
    return
  }
}
