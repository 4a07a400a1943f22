// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-check-level

// With no level, one address makes it level3.
func.func @some_addresses(%at: i64) {
  %a = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 1x8xf32>
  // expected-error @+1 {{requires 'addr' operand when --pto-level=level3}}
  %b = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 1x8xf32, count=2>
  return
}
// EXAMPLE: pto-check-level

// -----

func.func @automatic_reservation_among_addresses(%at: i64) {
  %a = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 1x8xf32>
  // expected-error @+1 {{requires auto = false and a 'base' when --pto-level=level3}}
  %r = pto.reserve_buffer {name = "r", size = 256, location = #pto.address_space<vec>, auto = true} -> i32
  return
}

// -----

func.func @moved_under_automatic_sync(%t: !pto.tile_buf<vec, 1x8xf32>, %at: i64) {
  // expected-error @+1 {{requires automatic synchronization to be disabled}}
  %m = pto.tassign %t, %at : !pto.tile_buf<vec, 1x8xf32> -> !pto.tile_buf<vec, 1x8xf32>
  return
}

// -----

func.func @forged_plan() {
  // expected-error @+1 {{is reserved for pto-plan-memory}}
  %m = pto.alloc_multi_tile {pto.multi_buffer_addrs = array<i64: 0, 32>} : !pto.multi_tile_buf<vec, 1x8xf32, count=2>
  return
}

// -----

func.func @no_addresses() {
  %a = pto.alloc_tile : !pto.tile_buf<vec, 1x8xf32>
  %r = pto.reserve_buffer {name = "r", size = 256, location = #pto.address_space<vec>, auto = true} -> i32
  return
}
