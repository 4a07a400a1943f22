// RUN: ptopy-opt %s -p pto-insert-sync --pto-arch=a5 | filecheck %s

!t = !pto.tile_buf<vec, 1x256xf32>
!data = !pto.partition_tensor_view<256xf32>

// A5 carries out the put on MTE2 and MTE3, with the id of the session.
// CHECK:      pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID1>]
// CHECK:      pto.comm.tput_async
func.func @put_between(%in: !data, %out: !data, %here: !data, %there: !data, %work: !pto.ptr<i8>, %x: !t, %scratch: !t) {
  %dma = pto.comm.build_async_session(%scratch, %work : !t, !pto.ptr<i8>) -> !pto.async_session
  pto.tload ins(%in : !data) outs(%x : !t)
  %put = pto.comm.tput_async(%there, %here, %dma : !data, !data, !pto.async_session) -> !pto.async_event
  pto.tstore ins(%x : !t) outs(%out : !data)
  return
}
