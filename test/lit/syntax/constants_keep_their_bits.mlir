// RUN: ptopy-opt %s -p canonicalize,cse | filecheck %s
// RUN: ptopy-opt %s -p pto-lower -t cpp | filecheck %s --check-prefix=CPP

// CHECK:     memref<2x4xf32>
// CHECK-DAG: arith.constant 0x7C01 : f16
// CHECK-DAG: arith.constant 0xFFFF : bf16
// CHECK-DAG: arith.constant 0xFF800123 : f32
// CPP:       __builtin_bit_cast(half, (uint16_t)0x7c01u)
// CPP-SAME:  __builtin_bit_cast(bfloat16_t, (uint16_t)0xffffu)
// CPP-SAME:  __builtin_bit_cast(float, (uint32_t)0xff800123u)
// CPP-SAME:  7.0385313e-26f
func.func @constants(%spaced: memref<2 x 4 x f32>) -> (f16, bf16, f32, f32) {
  %signalling = arith.constant 0x7C01 : f16
  %ones = arith.constant 0xFFFF : bf16
  %negative = arith.constant 0xFF800123 : f32
  %near_a_tie = arith.constant 0x15AE43FE : f32
  return %signalling, %ones, %negative, %near_a_tie : f16, bf16, f32, f32
}
