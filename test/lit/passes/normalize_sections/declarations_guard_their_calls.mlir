// RUN: ptopy-opt %s --split-input-file -p pto-normalize-uncovered-tile-sections | filecheck %s
// RUN: ptopy-opt %s --split-input-file --no-sync -p pto-lower -t cpp | filecheck %s --check-prefix=CPP

// CHECK:      @count(index) -> i32 attributes {pto.kernel_kind = #pto.kernel_kind<cube>
// CHECK-NEXT: @fill({{.*}} attributes {pto.kernel_kind = #pto.kernel_kind<vector>}
// CHECK-NEXT: @note(index){{$}}
// CPP:      int32_t n = {};
// CPP-NEXT: #if defined(__DAV_CUBE__)
// CPP-NEXT:   n = count(i);
// CPP-NEXT: #endif
// CPP-NEXT: #if defined(__DAV_VEC__)
// CPP:        fill(tile);
// CPP-NEXT: #endif
// CPP-NEXT: note(i);
!vec = !pto.tile_buf<vec, 8x8xf32>
func.func private @count(index) -> i32 attributes {pto.ptodsl.subkernel_helper = "cube"}
func.func private @fill(!vec)
func.func private @note(index)
func.func @by_role_or_memory(%i: index, %tile: !vec) {
  %n = call @count(%i) : (index) -> i32
  call @fill(%tile) : (!vec) -> ()
  call @note(%i) : (index) -> ()
  return
}
