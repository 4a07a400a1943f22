// RUN: ROUNDTRIP

!vec = !pto.tile_buf<vec, 16x16xf32>

module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: @regions
  // CHECK-NEXT: %[[OUT:.*]]:2 = pto.fusion_region {
  // CHECK-NEXT:   pto.yield(%arg0, %arg1) : (!pto.tile_buf<vec, 16x16xf32>, index) -> ()
  // CHECK-NEXT: } : !pto.tile_buf<vec, 16x16xf32>, index
  // CHECK-NEXT: pto.fusion_region {
  // CHECK-NEXT:   pto.yield() : () -> ()
  // CHECK-NEXT: }
  // CHECK-NEXT: pto.section.simt<<<32, 2, 1>>> {
  // CHECK-NEXT: }{{$}}
  func.func @regions(%x: !vec, %k: index) {
    %tile, %index = pto.fusion_region {
      pto.yield(%x, %k) : (!vec, index) -> ()
    } : !vec, index
    pto.fusion_region {
      pto.yield() : () -> ()
    }
    pto.section.simt<<<32, 2, 1>>> {
    }
    return
  }
}
