// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-check-level --pto-level=level2

func.func @tile(%at: i64) {
  // expected-error @+1 {{gives 'addr', which is only supported when --pto-level=level3}}
  %a = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 1x8xf32>
  return
}

// -----

func.func @reservation() {
  // expected-error @+1 {{gives 'base' or auto = false}}
  %r = pto.reserve_buffer {name = "r", size = 256, location = #pto.address_space<vec>, auto = true, base = 0} -> i32
  return
}

// -----

func.func @assignment(%t: !pto.tile_buf<vec, 1x8xf32>, %at: i64) {
  // expected-error @+1 {{gives an address, which is only supported when --pto-level=level3}}
  %m = pto.tassign %t, %at : !pto.tile_buf<vec, 1x8xf32> -> !pto.tile_buf<vec, 1x8xf32>
  return
}
