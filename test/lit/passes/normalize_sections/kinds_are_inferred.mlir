// RUN: ptopy-opt %s --split-input-file -p pto-normalize-uncovered-tile-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK: module attributes {pto.kernel_kind = #pto.kernel_kind<vector>}
// CHECK-NEXT: func.func @one_core_marks_the_module({{.*}}) {
func.func @one_core_marks_the_module(%x: !vec) {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK: module {
// CHECK: func.func @vector_half({{.*}}kernel_kind<vector>
// CHECK: func.func @cube_half({{.*}}kernel_kind<cube>
// CHECK: func.func @scalar_only({{.*}}: i32) {
func.func @vector_half(%x: !vec) {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
func.func @cube_half(%w: !win16, %m: !mat) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  return
}
func.func @scalar_only(%p: !pto.ptr<i32>, %k: index, %v: i32) {
  pto.store_scalar %v, %p[%k] : !pto.ptr<i32>, i32
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>

// CHECK: module attributes {pto.kernel_kind = #pto.kernel_kind<cube>}
// CHECK-NEXT: @filling_a_mat_tile_is_cube_work
// CHECK-NOT: pto.section
func.func @filling_a_mat_tile_is_cube_work(%m: !mat, %fill: f16) {
  %block = pto.get_block_idx
  pto.texpands ins(%fill : f16) outs(%m : !mat)
  pto.barrier <PIPE_V>
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK: module {
// CHECK-NEXT: @declared_kind_wins({{.*}}kernel_kind<cube>
// CHECK: @neighbour({{.*}}kernel_kind<vector>
func.func @declared_kind_wins(%x: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
func.func @neighbour(%x: !vec) {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK: module attributes {pto.kernel_kind = #pto.kernel_kind<vector>}
// CHECK-NEXT: @forwarder_takes_its_callees_kind
func.func @forwarder_takes_its_callees_kind(%x: !vec) {
  func.call @work(%x) : (!vec) -> ()
  return
}
func.func private @work(%x: !vec) {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
