// RUN: ROUNDTRIP

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16>
// CHECK-LABEL: @loads(
func.func @loads(%view: !view, %tile: !tile, %bytes: i64) {
  // CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}})
  pto.tload ins(%view : !view) outs(%tile : !tile)
  // CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) {cache_policy = #pto.load_cache_policy<l2_bypass>}
  pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>}
  // CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %arg2 : i64
  pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %bytes : i64
  // CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) offset = %arg2 : i64
  pto.tload ins(%view : !view) outs(%tile : !tile) offset = %bytes : i64
  // CHECK: pto.tprefetch ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}})
  pto.tprefetch ins(%view : !view) outs(%tile : !tile)
  return
}

// -----

!view = !pto.partition_tensor_view<16x32x!pto.hif8>
!tile = !pto.tile_buf<vec, 16x32x!pto.hif8>
// CHECK-LABEL: @a5_has_no_uncached_mapping(
module attributes {pto.target_arch = "a5"} {
  func.func @a5_has_no_uncached_mapping(%view: !view, %tile: !tile, %bytes: i64) {
    // CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %arg2 : i64
    pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %bytes : i64
    return
  }
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<acc, 16x16xi32, blayout=col_major, slayout=row_major, fractal=1024>
!words = !pto.tile_buf<scaling, 1x16xui64>
// CHECK-LABEL: @stores(
func.func @stores(%view: !view, %tile: !tile, %word: i64, %words: !words) {
  // CHECK: pto.tstore ins(%arg1 : {{.*}}) outs(%arg0 : {{.*}})
  pto.tstore ins(%tile : !tile) outs(%view : !view)
  // CHECK: pto.tstore ins(%arg1 : {{.*}}) outs(%arg0 : {{.*}}) {stPhase = #pto<st_phase final>}
  pto.tstore ins(%tile : !tile) outs(%view : !view) {stPhase = #pto<st_phase final>}
  // CHECK: pto.tstore ins(%arg1 : {{.*}}) outs(%arg0 : {{.*}}) {atomicType = #pto<atomic_type atomic_add>}
  pto.tstore ins(%tile : !tile) outs(%view : !view) {atomicType = #pto<atomic_type atomic_add>}
  // CHECK: pto.tstore ins(%arg1 : {{.*}}) outs(%arg0 : {{.*}}) {reluPreMode = #pto<relu_pre_mode normal_relu>, stPhase = #pto<st_phase final>}
  pto.tstore ins(%tile : !tile) outs(%view : !view) {reluPreMode = #pto<relu_pre_mode normal_relu>, stPhase = #pto<st_phase final>}
  // CHECK: pto.tstore ins(%arg1 : {{.*}}, %arg2 : i64) outs(%arg0 : {{.*}})
  pto.tstore ins(%tile : !tile, %word : i64) outs(%view : !view)
  // CHECK: pto.tstore ins(%arg1 : {{.*}} fp %arg3 : {{.*}}) outs(%arg0 : {{.*}})
  pto.tstore ins(%tile : !tile fp %words : !words) outs(%view : !view)
  // CHECK: pto.tstore ins(%arg1 : {{.*}} fp %arg3 : {{.*}}) outs(%arg0 : {{.*}}) {atomicType = #pto<atomic_type atomic_add>}
  pto.tstore ins(%tile : !tile fp %words : !words) outs(%view : !view) {atomicType = #pto<atomic_type atomic_add>}
  return
}
