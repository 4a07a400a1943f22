#include "pto/pto-inst.hpp"
using namespace pto;

// The trace buffer is the last argument: 768 bytes a block, zeroed before the launch.
// ptopy-trace-names: {"format": "ptopy-trace-names", "version": 1, "arch": "a3", "capacity": 6, "events": [["make", "k.mlir:3"], ["*/ \"a\"\n#error </script> \u00e9\\", "k.mlir:11"], ["use", "k.mlir:19"]], "groups": ["default", "rare"], "lanes": ["main", "side"], "flows": [[0, 2]]}
#if defined(__CPU_SIM)
#include <chrono>
#endif
static AICORE inline int64_t ptopy_trace_core() {
#if defined(__DAV_CUBE__)
  return 0;
#else
  return 1 + get_subblockid();
#endif
}
static AICORE inline void ptopy_trace(
    __gm__ int64_t* buffer, int64_t core, int64_t group, uint32_t event, uint32_t payload) {
#if defined(__CPU_SIM)
  uint64_t now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(20);
#else
  uint64_t now = get_sys_cnt();
#endif
  int64_t index = ((int64_t)get_block_idx() * 3 + core) * 2 + group;
  __gm__ uint64_t* row = (__gm__ uint64_t*)buffer + index * 16;
  uint64_t count = row[0];
  row[2] = 0x1544f5450ull;
  row[3] = 0x98b0a9baull;
  if (count >= 6) {
    row[1] += 1;
    return;
  }
  row[4 + 2 * count] = now;
  row[5 + 2 * count] = (uint64_t)payload << 32 | event;
  row[0] = count + 1;
}

static AICORE void produce(int64_t i, __gm__ int64_t* trace) {
  ptopy_trace(trace, ptopy_trace_core(), 0, 0x00000000u, (uint32_t)i);
  pipe_barrier(PIPE_ALL);
  ptopy_trace(trace, ptopy_trace_core(), 0, 0x01000000u, 0);
  pipe_barrier(PIPE_ALL);
  dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);
  dsb((mem_dsb_t)0);
}

extern "C" __global__ AICORE void k(int64_t n, __gm__ int64_t* trace) {
  int64_t ptopy_trace_ = 0 - n;
  ptopy_trace(trace, ptopy_trace_core(), 1, 0x02000001u, (uint32_t)ptopy_trace_);
#if defined(__DAV_CUBE__)
  for (int64_t i = 0; i < n; i += 1) {
    produce(i, trace);
  }
#endif // __DAV_CUBE__
#if defined(__DAV_VEC__)
  set_mask_norm();
  set_vector_mask(-1, -1);
  for (int64_t i_1 = 0; i_1 < n; i_1 += 1) {
    ptopy_trace(trace, 1 + get_subblockid(), 0, 0x10000002u, 0);
    ptopy_trace(trace, 1 + get_subblockid(), 0, 0x11000002u, 0);
  }
#endif // __DAV_VEC__
  pipe_barrier(PIPE_ALL);
  dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);
  dsb((mem_dsb_t)0);
}
