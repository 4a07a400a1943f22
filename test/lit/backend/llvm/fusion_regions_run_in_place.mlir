// RUN: ptopy compile %s --emit-vpto-llvm-ir | filecheck %s

// CHECK: %[[X:.*]] = load i32
// CHECK: %[[Y:.*]] = mul i32 %[[X]], %[[X]]
// CHECK: store i32 %[[Y]]
module attributes {pto.target_arch = "a5", pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<vector>} {
  func.func @square(%p: !pto.ptr<i32>, %i: index) attributes {pto.entry} {
    %r = pto.fusion_region {
      %x = pto.load_scalar %p[%i] : !pto.ptr<i32> -> i32
      %y = arith.muli %x, %x : i32
      pto.yield(%y) : (i32) -> ()
    } : i32
    pto.store_scalar %r, %p[%i] : !pto.ptr<i32>, i32
    return
  }
}
