// RUN: ptopy-opt %s -p pto-plan-memory --pto-arch=a5 --verify-diagnostics

!t = !pto.tile_buf<vec, 16x16xf32>

func.func private @prepare(%x: f32) {
  %tile = pto.alloc_tile : !t
  pto.texpands ins(%x : f32) outs(%tile : !t)
  return
}

func.func private @consume() {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = true} -> i32
  return
}

func.func @one_after_the_other(%x: f32) {
  // expected-warning @+1 {{uses bytes of vec that @consume reserves, where a push may arrive at any time}}
  func.call @prepare(%x) : (f32) -> ()
  func.call @consume() : () -> ()
  return
}
