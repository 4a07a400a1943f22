// RUN: ptopy compile %s | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK: void consume(__gm__ float*, __ubuf__ float*);
// CHECK: TASSIGN(
// CHECK: .data()
func.func private @consume(!pto.ptr<f32>, !pto.ptr<f32, ub>)
func.func @hand_over(%far: !pto.ptr<f32>) {
  %x = pto.alloc_tile : !vec
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  %near = pto.tile_buf_addr %x : !vec -> !pto.ptr<f32, ub>
  func.call @consume(%far, %near) : (!pto.ptr<f32>, !pto.ptr<f32, ub>) -> ()
  return
}
