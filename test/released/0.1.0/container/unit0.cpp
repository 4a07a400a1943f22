#include "pto/pto-inst.hpp"
using namespace pto;

extern "C" AICORE void clear(__gm__ int32_t*);

extern "C" __global__ AICORE void start(__gm__ int32_t* p) {
  clear(p);
}
