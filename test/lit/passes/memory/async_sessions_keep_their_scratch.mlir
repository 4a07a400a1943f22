// RUN: not ptopy-opt %s -p pto-plan-memory 2>&1 | filecheck %s

// Each tile takes most of vec. They would fit in turn, but the session still uses the first.
!large = !pto.tile_buf<vec, 1x32768xf32>
!data = !pto.partition_tensor_view<32768xf32>

// CHECK: error: vec overflow
// CHECK: note: %scratch holds 131072 bytes
func.func @session_outlives_its_op(%here: !data, %there: !data, %work: !pto.ptr<i8>) {
  %scratch = pto.alloc_tile : !large
  %dma = pto.comm.build_async_session(%scratch, %work : !large, !pto.ptr<i8>) -> !pto.async_session
  %tile = pto.alloc_tile : !large
  pto.tload ins(%here : !data) outs(%tile : !large)
  pto.tstore ins(%tile : !large) outs(%there : !data)
  %put = pto.comm.tput_async(%there, %here, %dma : !data, !data, !pto.async_session) -> !pto.async_event
  return
}
