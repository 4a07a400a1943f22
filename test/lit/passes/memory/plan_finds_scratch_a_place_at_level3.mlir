// RUN: ptopy-opt %s -p pto-plan-memory --pto-level=level3 | filecheck %s

!block = !pto.tile_buf<vec, 8x8xf32>
!half = !pto.tile_buf<vec, 96x256xf32>
!out = !pto.partition_tensor_view<96x256xf32>

// CHECK-LABEL: func.func @past_all_that_an_address_may_be(
// CHECK: %[[AT:.*]] = arith.constant 768 : i64
// CHECK-NEXT: pto.alloc_tile addr = %[[AT]] {pto.implicit_scratch}
func.func @past_all_that_an_address_may_be(%k: i64) {
  %three = arith.constant 3 : i64
  %size = arith.constant 256 : i64
  %slot = arith.remui %k, %three : i64
  %at = arith.muli %slot, %size : i64
  %t = pto.alloc_tile addr = %at : !block
  %scratch = pto.alloc_tile {pto.implicit_scratch} : !block
  pto.tabs ins(%t : !block) outs(%scratch : !block)
  return
}

// The low half is read later under another name, so only the high half is free.
// CHECK-LABEL: func.func @in_bytes_that_are_dead(
// CHECK: pto.tstore
// CHECK-NEXT: %[[AT:.*]] = arith.constant 98304 : i64
// CHECK-NEXT: pto.alloc_tile addr = %[[AT]] {pto.implicit_scratch}
func.func @in_bytes_that_are_dead(%x: f32, %out: !out) {
  %zero = arith.constant 0 : i64
  %middle = arith.constant 98304 : i64
  %low = pto.alloc_tile addr = %zero : !half
  %high = pto.alloc_tile addr = %middle : !half
  pto.texpands ins(%x : f32) outs(%low : !half)
  pto.texpands ins(%x : f32) outs(%high : !half)
  pto.tstore ins(%high : !half) outs(%out : !out)
  %scratch = pto.alloc_tile {pto.implicit_scratch} : !block
  pto.texpands ins(%x : f32) outs(%scratch : !block)
  %low_again = pto.alloc_tile addr = %zero : !half
  pto.tstore ins(%low_again : !half) outs(%out : !out)
  return
}

func.func @caller(%x: f32) {
  %zero = arith.constant 0 : i64
  %t = pto.alloc_tile addr = %zero : !block
  func.call @away_from_the_tiles_of_callers(%x) : (f32) -> ()
  return
}

// CHECK-LABEL: func.func private @away_from_the_tiles_of_callers(
// CHECK-NEXT: arith.constant 256 : i64
func.func private @away_from_the_tiles_of_callers(%x: f32) {
  %scratch = pto.alloc_tile {pto.implicit_scratch} : !block
  pto.texpands ins(%x : f32) outs(%scratch : !block)
  return
}
