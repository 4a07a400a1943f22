// RUN: ptopy-opt %s -p cse | filecheck %s

module attributes {pto.target_arch = "a5"} {
  // A section that asks for the subblock itself gets no guard for a FIFO that does not split.
  // CHECK-LABEL: @subblock
  // CHECK:      pto.section.vector {
  // CHECK-NEXT:   %[[INNER:.*]] = pto.get_subblock_idx
  // CHECK-NEXT:   pto.store_scalar %[[INNER]]
  // CHECK-NEXT:   pto.store_scalar %[[INNER]]
  func.func @subblock(%p: !pto.ptr<i64>, %n: index) {
    %outer = pto.get_subblock_idx
    pto.store_scalar %outer, %p[%n] : !pto.ptr<i64>, i64
    pto.section.vector {
      %inner = pto.get_subblock_idx
      pto.store_scalar %inner, %p[%n] : !pto.ptr<i64>, i64
      %again = pto.get_subblock_idx
      pto.store_scalar %again, %p[%n] : !pto.ptr<i64>, i64
    }
    return
  }

  // CHECK-LABEL: @registers
  // CHECK:      pto.pset_b32
  // CHECK:      pto.set_ctrl
  // CHECK-NEXT: pto.pset_b32
  // CHECK:      pto.vecscope {
  // CHECK-NEXT:   pto.pset_b32
  // CHECK-NEXT:   pto.vsts
  // CHECK-NEXT:   pto.vsts
  func.func @registers(%v: !pto.vreg<64xf32>, %p: !pto.ptr<f32, ub>, %n: index, %modes: i64) {
    %a = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
    pto.vsts %v, %p[%n], %a : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
    pto.set_ctrl %modes : i64
    %b = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
    pto.vsts %v, %p[%n], %b : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
    pto.vecscope {
      %c = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
      pto.vsts %v, %p[%n], %c : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
      %d = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
      pto.vsts %v, %p[%n], %d : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
    }
    return
  }
}
// EXAMPLE: cse
