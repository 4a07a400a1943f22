// RUN: ROUNDTRIP
// RUN: ptopy-opt %s -t cpp | filecheck %s --check-prefix=CPP

!data = !pto.partition_tensor_view<64xf32>
!signal = !pto.partition_tensor_view<1xi32>
!tile = !pto.tile_buf<vec, 1x64xf32>

func.func @copies_and_signals(%here: !data, %there: !data, %ping: !tile, %pong: !tile, %flag: !signal, %n: i32) {
  // CHECK: pto.comm.tput(%arg1, %arg0, buf(%arg2, %arg3) : {{.*}}) {atomicType = #pto<atomic_type atomic_add>}
  // CPP: pto::comm::TPUT<pto::AtomicType::AtomicAdd>(there, here, ping, pong);
  pto.comm.tput(%there, %here, buf(%ping, %pong) : !data, !data, !tile, !tile) {atomicType = #pto<atomic_type atomic_add>}
  // CHECK: pto.comm.tget(%arg0, %arg1, buf(%arg2) :
  // CPP: pto::comm::TGET(here, there, ping);
  pto.comm.tget(%here, %there, buf(%ping) : !data, !data, !tile)
  // CHECK: pto.comm.tnotify(%arg4, %arg5 : !pto.partition_tensor_view<1xi32>, i32) {notifyOp = #pto<notify_op atomic_add>}
  // CPP: pto::comm::TNOTIFY(flag, n, pto::comm::NotifyOp::AtomicAdd);
  pto.comm.tnotify(%flag, %n : !signal, i32) {notifyOp = #pto<notify_op atomic_add>}
  // CPP: pto::comm::TWAIT(flag, n, pto::comm::WaitCmp::GE);
  pto.comm.twait(%flag, %n : !signal, i32) {cmp = #pto<wait_cmp ge>}
  // CHECK: %0 = pto.comm.ttest({{.*}}) {cmp = #pto<wait_cmp ne>} -> i1
  // CPP: bool ready = pto::comm::TTEST(flag, n, pto::comm::WaitCmp::NE);
  %ready = pto.comm.ttest(%flag, %n : !signal, i32) {cmp = #pto<wait_cmp ne>} -> i1
  return
}

func.func @collectives(%own: !data, %a: !data, %b: !data, %ping: !tile, %pong: !tile, %sum: !tile) {
  // CHECK: pto.comm.tbroadcast(%arg0, recv(%arg3), group(%arg1, %arg2) : {{.*}}) {root = 1 : i32}
  // CPP: GlobalTensor<float, {{.*}}> members[] = {a, b};
  // CPP-NEXT: pto::comm::ParallelGroup<GlobalTensor<float, {{.*}}>> group(members, 2, 1);
  // CPP-NEXT: pto::comm::TBROADCAST(group, own, ping);
  pto.comm.tbroadcast(%own, recv(%ping), group(%a, %b) : !data, !tile, !data, !data) {root = 1 : i32}
  // CPP: pto::comm::TSCATTER({{group.+}}, own, ping, pong);
  pto.comm.tscatter(%own, recv(%ping, %pong), group(%a) : !data, !tile, !tile, !data) {root = 0 : i32}
  // CPP: pto::comm::TGATHER({{group.+}}, own, ping);
  pto.comm.tgather(%own, recv(%ping), group(%a) : !data, !tile, !data) {root = 0 : i32}
  // CHECK: pto.comm.treduce(%arg0, %arg5, recv(%arg3, %arg4), group(%arg1, %arg2) : {{.*}}) {reduceOp = #pto<reduce_op max>, root = 0 : i32}
  // CPP: pto::comm::TREDUCE({{group.+}}, own, sum, ping, pong, pto::comm::ReduceOp::Max);
  pto.comm.treduce(%own, %sum, recv(%ping, %pong), group(%a, %b) : !data, !tile, !tile, !tile, !data, !data)
    {reduceOp = #pto<reduce_op max>, root = 0 : i32}
  return
}

func.func @asynchronous(%here: !data, %there: !data, %scratch: !tile, %work: !pto.ptr<i8>) {
  // CHECK: %0 = pto.comm.build_async_session({{.*}}, !pto.ptr<i8, gm>) {sync_id = 2 : i32} -> !pto.async_session
  // CPP: pto::comm::AsyncSession dma;
  // CPP-NEXT: BuildAsyncSession<pto::comm::DmaEngine::SDMA>(scratch, (__gm__ uint8_t*)work, dma, 2u, pto::comm::sdma::SdmaBaseConfig{1048576, 0, 1}, 4294967295u);
  %dma = pto.comm.build_async_session(%scratch, %work : !tile, !pto.ptr<i8>) {sync_id = 2 : i32} -> !pto.async_session
  // CHECK: %1 = pto.comm.tput_async(%arg1, %arg0, %0 : {{.*}}, !pto.async_session) -> !pto.async_event
  // CPP: pto::comm::AsyncEvent put = pto::comm::TPUT_ASYNC<pto::comm::DmaEngine::SDMA>(there, here, dma);
  %put = pto.comm.tput_async(%there, %here, %dma : !data, !data, !pto.async_session) -> !pto.async_event
  // CPP: TGET_ASYNC<pto::comm::DmaEngine::SDMA>(here, there, dma);
  %get = pto.comm.tget_async(%here, %there, %dma : !data, !data, !pto.async_session) -> !pto.async_event
  // CPP: bool done = put.Test(dma);
  %done = pto.comm.test_async_event(%put, %dma : !pto.async_event, !pto.async_session) -> i1
  // CPP: pto::PrefetchAsyncContext context((__gm__ uint8_t*)work);
  %context = pto.make_prefetch_async_context(%work : !pto.ptr<i8>) -> !pto.prefetch_async_context
  // The session is asked for before the prefetch that builds it, so it must not be copied.
  // CHECK: pto.get_prefetch_async_session %4 : !pto.prefetch_async_context -> !pto.async_session
  %session = pto.get_prefetch_async_session %context : !pto.prefetch_async_context -> !pto.async_session
  // CPP-NEXT: pto::comm::AsyncEvent fetch = TPREFETCH_ASYNC(here, context);
  %fetch = pto.tprefetch_async(%here, %context : !data, !pto.prefetch_async_context) -> !pto.async_event
  // CPP-NEXT: bool fetched = fetch.Wait(context.session);
  %fetched = pto.comm.wait_async_event(%fetch, %session : !pto.async_event, !pto.async_session) -> i1
  return
}
