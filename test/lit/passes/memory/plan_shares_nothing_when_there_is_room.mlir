// RUN: ptopy-opt %s -p pto-plan-memory | filecheck %s

// CHECK-LABEL: func.func @each_space_starts_at_zero(
// CHECK-NEXT: arith.constant 0 : i64
// CHECK-NEXT: pto.alloc_tile addr = {{.*}}<vec, 1x8xf32>
// CHECK-NEXT: arith.constant 0 : i64
// CHECK-NEXT: pto.alloc_tile addr = {{.*}}<acc, 1x8xf32>
// CHECK-NEXT: arith.constant 512 : i64
// CHECK-NEXT: pto.alloc_tile addr = {{.*}}<acc, 1x8xf32>
// CHECK-NEXT: pto.reserve_buffer{{.*}} base = 256}
// CHECK-NEXT: pto.alloc_multi_tile {pto.multi_buffer_addrs = array<i64: 32, 96, 160>}
func.func @each_space_starts_at_zero() {
  %v = pto.alloc_tile : !pto.tile_buf<vec, 1x8xf32>
  %a = pto.alloc_tile : !pto.tile_buf<acc, 1x8xf32>
  %b = pto.alloc_tile : !pto.tile_buf<acc, 1x8xf32>
  %r = pto.reserve_buffer {name = "r", size = 64, location = #pto.address_space<vec>, auto = true} -> i32
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 2x8xf32, count=3>
  return
}

!row = !pto.tile_buf<vec, 1x8xf32>
// CHECK-LABEL: func.func @a_caller_avoids_the_tiles_of_its_callee(
// CHECK-NEXT: arith.constant 32 : i64
func.func @a_caller_avoids_the_tiles_of_its_callee() {
  %t = pto.alloc_tile : !row
  func.call @callee(%t) : (!row) -> ()
  return
}

// CHECK-LABEL: func.func private @callee(
// CHECK-NEXT: arith.constant 0 : i64
func.func private @callee(%t: !row) {
  %own = pto.alloc_tile : !row
  pto.tabs ins(%t : !row) outs(%own : !row)
  return
}

func.func @holds_a_returned_tile_across_another_call() {
  %made = func.call @maker() : () -> !row
  func.call @callee(%made) : (!row) -> ()
  return
}

// CHECK-LABEL: func.func private @maker(
// CHECK-NEXT: arith.constant 32 : i64
func.func private @maker() -> !row {
  %own = pto.alloc_tile : !row
  return %own : !row
}
