// RUN: ptopy-opt %s -p pto-lower -t cpp --pto-arch=a5 | filecheck %s

// The library's form without a mode leaves the ReLU out.
// CHECK: TEXTRACT<{{.*}}, pto::AccToVecMode::SingleModeVec0, ReluPreMode::NormalRelu>(part, sums,
!sums = !pto.tile_buf<acc, 32x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!part = !pto.tile_buf<vec, 16x16xf32>
func.func @k(%sums: !sums, %part: !part, %at: index) {
  pto.textract ins(%sums, %at, %at : !sums, index, index) outs(%part : !part) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  return
}
