// RUN: ptopy-opt %s -p pto-plan-memory --pto-arch=a5 --verify-diagnostics
// RUN: sed s/768x/16x/ %s | ptopy-opt -p pto-plan-memory --pto-arch=a5 2>&1 | filecheck %s

// Where there is room, the two stay apart.
// CHECK-NOT: warning
// CHECK: base = 5120

!t = !pto.tile_buf<vec, 768x80xf32>

func.func private @prepare(%x: f32) {
  %tile = pto.alloc_tile : !t
  pto.texpands ins(%x : f32) outs(%tile : !t)
  return
}

func.func private @consume() {
  %slots = pto.reserve_buffer {name = "slots", size = 16384, location = <vec>, auto = true} -> i32
  return
}

func.func @one_after_the_other(%x: f32) {
  // expected-warning @+1 {{uses bytes of vec that @consume reserves, where a push may arrive at any time}}
  func.call @prepare(%x) : (f32) -> ()
  func.call @consume() : () -> ()
  return
}
