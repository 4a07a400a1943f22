// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16>
// CHECK-LABEL: void loads(
func.func @loads(%view: !view, %tile: !tile, %bytes: i64) {
  // CHECK: TLOAD(tile, view);
  pto.tload ins(%view : !view) outs(%tile : !tile)
  // CHECK: TLOAD<pto::TLoadL2Hint::NotAllocKeep>(tile, view);
  pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>}
  // CHECK: auto uncached = view;
  // CHECK: TASSIGN(uncached, (__gm__ half*)((__gm__ uint8_t*)view.data() + bytes));
  // CHECK: TLOAD(tile, uncached);
  pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %bytes : i64
  // CHECK: TLOAD(tile, view);
  pto.tload ins(%view : !view) outs(%tile : !tile) offset = %bytes : i64
  // CHECK: TPREFETCH(tile, view);
  pto.tprefetch ins(%view : !view) outs(%tile : !tile)
  return
}

// -----

!view = !pto.partition_tensor_view<16x32x!pto.hif8>
!tile = !pto.tile_buf<vec, 16x32x!pto.hif8>
// CHECK-LABEL: void a5_has_no_uncached_mapping(
module attributes {pto.target_arch = "a5"} {
  func.func @a5_has_no_uncached_mapping(%view: !view, %tile: !tile, %bytes: i64) {
    // CHECK: TLOAD<pto::TLoadL2Hint::NotAllocKeep>(tile, view);
    pto.tload ins(%view : !view) outs(%tile : !tile) {cache_policy = #pto.load_cache_policy<l2_bypass>} offset = %bytes : i64
    return
  }
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<acc, 16x16xi32, blayout=col_major, slayout=row_major, fractal=1024>
!words = !pto.tile_buf<scaling, 1x16xui64>
// CHECK-LABEL: void stores(
func.func @stores(%view: !view, %tile: !tile, %word: i64, %words: !words) {
  // CHECK: TSTORE(view, tile);
  pto.tstore ins(%tile : !tile) outs(%view : !view)
  // CHECK: TSTORE<STPhase::Final>(view, tile);
  pto.tstore ins(%tile : !tile) outs(%view : !view) {stPhase = #pto<st_phase final>}
  // CHECK: TSTORE<AccI32_16x16_NZ, GlobalTensor<{{.*}}>, AtomicType::AtomicAdd>(view, tile);
  pto.tstore ins(%tile : !tile) outs(%view : !view) {atomicType = #pto<atomic_type atomic_add>}
  // CHECK: TSTORE<STPhase::Final, {{.*}}, AtomicType::AtomicNone, ReluPreMode::NormalRelu>(view, tile);
  pto.tstore ins(%tile : !tile) outs(%view : !view) {reluPreMode = #pto<relu_pre_mode normal_relu>, stPhase = #pto<st_phase final>}
  // CHECK: TSTORE<{{.*}}, AtomicType::AtomicNone, ReluPreMode::NoRelu>(view, tile, word);
  pto.tstore ins(%tile : !tile, %word : i64) outs(%view : !view)
  // CHECK: TSTORE_FP(view, tile, words);
  pto.tstore ins(%tile : !tile fp %words : !words) outs(%view : !view)
  // CHECK: TSTORE_FP<{{.*}}, ScalingUi64_1x16, AtomicType::AtomicAdd, ReluPreMode::NoRelu>(view, tile, words);
  pto.tstore ins(%tile : !tile fp %words : !words) outs(%view : !view) {atomicType = #pto<atomic_type atomic_add>}
  return
}
