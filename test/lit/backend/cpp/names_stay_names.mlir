// RUN: ptopy-opt %s -t cpp | filecheck %s

// CHECK: AICORE void a____int_x(int32_t int_, int32_t TADD_, int32_t set_flag_, int32_t a_b, int32_t a_b_1, int32_t gm__, int32_t arg6)
func.func @"a(); int x"(%int: i32, %TADD: i32, %set_flag: i32, %a.b: i32, %a-b: i32, %__gm__: i32, %0: i32) {
  return
}
// CHECK: AICORE void class_()
func.func @class() {
  return
}
