// RUN: ptopy-opt %s -p pto-insert-mem-bars | filecheck %s
// RUN: ptopy-opt %s -p pto-insert-mem-bars,pto-insert-mem-bars | filecheck %s
// EXAMPLE: pto-insert-mem-bars

!p = !pto.ptr<f32, ub>
!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  // CHECK-LABEL: func.func @read_back
  // CHECK:       pto.vsts
  // CHECK-NEXT:  pto.vlds %{{[a-z0-9]+}}[%c64]
  // CHECK-NEXT:  pto.mem_bar "VST_VLD"
  // CHECK-NEXT:  pto.vlds %{{[a-z0-9]+}}[%c0]
  // CHECK-NEXT:  pto.mem_bar "VST_LD"
  // CHECK-NEXT:  pto.load
  func.func @read_back(%p: !p, %one: f32) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    pto.vecscope {
      %all = pto.pset_b32 "PAT_ALL" : !m
      %x = pto.vbr %one : f32 -> !f
      pto.vsts %x, %p[%c0], %all : !f, !p, !m
      %beside = pto.vlds %p[%c64] : !p -> !f
      %same = pto.vlds %p[%c0] : !p -> !f
      %first = pto.load %p[%c0] : !p -> f32
    }
    return
  }

  // Each trip has 16 elements of its own, and a store waits for the load that it needs.
  // CHECK-LABEL: func.func @in_place
  // CHECK-NOT:   pto.mem_bar
  func.func @in_place(%p: !p, %end: index) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    pto.vecscope {
      %some = pto.pset_b32 "PAT_VL16" : !m
      scf.for %at = %c0 to %end step %c16 {
        %x = pto.vlds %p[%at] : !p -> !f
        %y = pto.vexp %x, %some : !f, !m -> !f
        pto.vsts %y, %p[%at], %some : !f, !p, !m
      }
    }
    return
  }

  // CHECK-LABEL: func.func @from_trip_to_trip
  // CHECK:       scf.for
  // CHECK:       pto.mem_bar "VST_VLD"
  // CHECK-NEXT:  pto.vlds
  // CHECK-NOT:   pto.mem_bar
  func.func @from_trip_to_trip(%p: !p, %end: index) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    pto.vecscope {
      %all = pto.pset_b32 "PAT_ALL" : !m
      scf.for %at = %c0 to %end step %c64 {
        %next = arith.addi %at, %c64 : index
        %x = pto.vlds %p[%at] : !p -> !f
        pto.vsts %x, %p[%next], %all : !f, !p, !m
      }
    }
    return
  }

  // CHECK-LABEL: func.func @before_a_loop
  // CHECK:       pto.mem_bar "VST_VLD"
  // CHECK-NEXT:  scf.for
  // CHECK-NOT:   pto.mem_bar
  func.func @before_a_loop(%p: !p, %q: !p, %end: index, %one: f32, %is_first: i1) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    pto.vecscope {
      %all = pto.pset_b32 "PAT_ALL" : !m
      scf.if %is_first {
        %x = pto.vbr %one : f32 -> !f
        pto.vsts %x, %p[%c0], %all : !f, !p, !m
      }
      scf.for %at = %c0 to %end step %c64 {
        %y = pto.vlds %p[%c0] : !p -> !f
        pto.vsts %y, %q[%at], %all : !f, !p, !m
      }
    }
    return
  }

  // Its caller passes one pointer twice.
  // CHECK-LABEL: func.func private @entangled
  // CHECK:       pto.mem_bar "VST_VLD"
  func.func private @entangled(%p: !p, %q: !p, %one: f32) {
    %c0 = arith.constant 0 : index
    pto.vecscope {
      %all = pto.pset_b32 "PAT_ALL" : !m
      %x = pto.vbr %one : f32 -> !f
      pto.vsts %x, %p[%c0], %all : !f, !p, !m
      %y = pto.vlds %q[%c0] : !p -> !f
    }
    return
  }

  // CHECK-LABEL: func.func @stream
  // CHECK-NOT:   pto.mem_bar
  func.func @stream(%p: !p, %end: index, %one: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %none = arith.constant 0 : i32
    %three = arith.constant 3 : i32
    func.call @entangled(%p, %p, %one) : (!p, !p, f32) -> ()
    pto.vecscope {
      %x = pto.vbr %one : f32 -> !f
      %empty = pto.init_align : !pto.align
      %held, %stop = scf.for %i = %c0 to %end step %c1 iter_args(%align = %empty, %at = %p) -> (!pto.align, !p) {
        %more, %next = pto.vstus %align, %three, %x, %at : !pto.align, i32, !f, !p -> !pto.align, !p
        scf.yield %more, %next : !pto.align, !p
      }
      pto.vstas %held, %stop, %none : !pto.align, !p, i32
    }
    return
  }
}
