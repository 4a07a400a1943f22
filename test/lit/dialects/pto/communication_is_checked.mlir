// RUN: DIAGNOSTICS

func.func @shapes(%a: !pto.partition_tensor_view<32xf32>, %b: !pto.partition_tensor_view<64xf32>, %t: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{same shape, got 32 and 64}}
  pto.comm.tput(%a, %b, buf(%t) : !pto.partition_tensor_view<32xf32>, !pto.partition_tensor_view<64xf32>, !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @dynamic(%a: !pto.tensor_view<?xf32>, %t: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{static shape unless it is a partition_tensor_view}}
  pto.comm.tget(%a, %a, buf(%t) : !pto.tensor_view<?xf32>, !pto.tensor_view<?xf32>, !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @pong(%a: !pto.partition_tensor_view<32xf32>, %t: !pto.tile_buf<vec, 1x32xf32>, %u: !pto.tile_buf<vec, 1x8xf32>) {
  // expected-error @below {{expects pong to have the type of ping}}
  pto.comm.tget(%a, %a, buf(%t, %u) : !pto.partition_tensor_view<32xf32>, !pto.partition_tensor_view<32xf32>, !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x8xf32>)
  return
}

// -----

func.func @signal(%a: !pto.partition_tensor_view<32xf32>, %n: i32) {
  // expected-error @below {{element type of signal to be i32 or ui32}}
  pto.comm.twait(%a, %n : !pto.partition_tensor_view<32xf32>, i32) {cmp = #pto<wait_cmp eq>}
  return
}

// -----

func.func @root(%a: !pto.partition_tensor_view<32xf32>, %t: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{expects root from 0 to 0, got 1}}
  pto.comm.tgather(%a, recv(%t), group(%a) : !pto.partition_tensor_view<32xf32>, !pto.tile_buf<vec, 1x32xf32>, !pto.partition_tensor_view<32xf32>) {root = 1 : i32}
  return
}

// -----

func.func @members(%a: !pto.partition_tensor_view<32xf32>, %b: !pto.partition_tensor_view<64xf32>, %t: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{expects all of group to have one type}}
  pto.comm.tscatter(%a, recv(%t), group(%a, %b) : !pto.partition_tensor_view<32xf32>, !pto.tile_buf<vec, 1x32xf32>, !pto.partition_tensor_view<32xf32>, !pto.partition_tensor_view<64xf32>) {root = 0 : i32}
  return
}

// -----

func.func @rows(%a: !pto.partition_tensor_view<2x16xf32>, %c: !pto.prefetch_async_context) {
  // expected-error @below {{expects src to be one contiguous row, got 2x16}}
  %e = pto.tprefetch_async(%a, %c : !pto.partition_tensor_view<2x16xf32>, !pto.prefetch_async_context) -> !pto.async_event
  return
}

// -----

func.func @sync_id(%t: !pto.tile_buf<vec, 1x32xf32>, %w: !pto.ptr<i8>) {
  // expected-error @below {{expects sync_id from 0 to 7, got 8}}
  %s = pto.comm.build_async_session(%t, %w : !pto.tile_buf<vec, 1x32xf32>, !pto.ptr<i8>) {sync_id = 8 : i32} -> !pto.async_session
  return
}
