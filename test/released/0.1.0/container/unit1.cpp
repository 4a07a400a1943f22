#include "pto/pto-inst.hpp"
using namespace pto;

extern "C" AICORE void clear(__gm__ int32_t* p) {
  p[0] = 0;
  pipe_barrier(PIPE_ALL);
  dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);
  dsb((mem_dsb_t)0);
}
