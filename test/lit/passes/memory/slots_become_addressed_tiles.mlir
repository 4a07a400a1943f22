// RUN: ptopy-opt %s -p pto-resolve-buffer-select | filecheck %s

!slot = !pto.tile_buf<left, 1x16xf16>
!slots = !pto.multi_tile_buf<!slot, count=3>

// Slots start at multiples of the memory's alignment.
// CHECK-LABEL: func.func @constant_slot(
// CHECK-NOT: multi_tile
// CHECK: %[[OFFSET:.*]] = arith.constant 1024 : i64
// CHECK: %[[AT:.*]] = arith.addi %arg0, %[[OFFSET]] : i64
// CHECK: pto.alloc_tile addr = %[[AT]] : !pto.tile_buf<left, 1x16xf16>
func.func @constant_slot(%base: i64) {
  %c2 = arith.constant 2 : index
  %m = pto.alloc_multi_tile addr = %base : !slots
  %s = pto.multi_tile_get %m[%c2] : !slots -> !slot
  return
}

// CHECK-LABEL: func.func @planned_slots(
// CHECK: %[[IS_1:.*]] = arith.cmpi eq, %arg0, %c1 : index
// CHECK: %[[SO_FAR:.*]] = arith.select %[[IS_1]], %c512_i64, %c4096_i64 : i64
// CHECK: %[[IS_2:.*]] = arith.cmpi eq, %arg0, %c2 : index
// CHECK: %[[AT:.*]] = arith.select %[[IS_2]], %c1536_i64, %[[SO_FAR]] : i64
// CHECK: pto.alloc_tile addr = %[[AT]] :
func.func @planned_slots(%k: index) {
  %m = pto.alloc_multi_tile {pto.multi_buffer_addrs = array<i64: 4096, 512, 1536>} : !slots
  %s = pto.multi_tile_get %m[%k] : !slots -> !slot
  return
}
