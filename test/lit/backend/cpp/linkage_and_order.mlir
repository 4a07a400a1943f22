// RUN: ptopy-opt %s -t cpp | filecheck %s

// CHECK:      extern "C" AICORE void elsewhere(int32_t);
// CHECK:      static AICORE int32_t inner(int32_t x) {
// CHECK:      extern "C" AICORE void exported(int32_t x) {
// CHECK-NEXT:   int32_t y = inner(x);
// CHECK-NEXT:   elsewhere(y);
// CHECK:      {{^}}AICORE void unused() {
func.func @exported(%x: i32) attributes {pto.visibility = "external"} {
  %y = call @inner(%x) : (i32) -> i32
  call @elsewhere(%y) : (i32) -> ()
  return
}
func.func private @inner(%x: i32) -> i32 {
  return %x : i32
}
func.func private @elsewhere(i32)
func.func @unused() {
  return
}
