// One empty function for each entry. Only the host's compiler reads this file.
#ifndef AICORE
#define AICORE [aicore]
#endif

extern "C" __global__ AICORE void start(__gm__ void *) {}
