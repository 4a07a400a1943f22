// RUN: ptopy-opt %s --pto-arch=a5 -p pto-outline-simt-sections | filecheck %s

!ub = !pto.ptr<i32, ub>

// CHECK-LABEL: func.func @kernel(
// CHECK-SAME:    %[[P:[^:]+]]: !pto.ptr<i32, ub>, %[[K:[^:]+]]: i32)
// CHECK:         %[[X:.*]] = arith.constant 32 : i32
// CHECK-NEXT:    %[[Y:.*]] = arith.constant 2 : i32
// CHECK-NEXT:    %[[Z:.*]] = arith.constant 1 : i32
// CHECK-NEXT:    pto.simt_launch @kernel_simt_0<<<%[[X]], %[[Y]], %[[Z]]>>>(%[[P]], %[[K]])
// CHECK:         pto.simt_launch @kernel_simt_1_1<<<{{.*}}>>>() : () -> ()
func.func @kernel(%p: !ub, %k: i32) {
  %first = arith.constant 0 : index
  pto.section.simt<<<32, 2, 1>>> {
    pto.store %k, %p[%first] : !ub, i32
  }
  pto.section.simt<<<1, 1, 1>>> {
  }
  return
}

// CHECK-LABEL: func.func private @kernel_simt_0(
// CHECK-SAME:    %[[Q:[^:]+]]: !pto.ptr<i32, ub>, %[[V:[^:]+]]: i32) attributes {pto.simt_entry, pto.simt_max_threads = 64 : i32}
// CHECK-NEXT:    %[[I:.*]] = arith.constant 0 : index
// CHECK-NEXT:    pto.store %[[V]], %[[Q]][%[[I]]]
// CHECK-NEXT:    return
// CHECK:       func.func private @kernel_simt_1_1()
// CHECK:       func.func private @kernel_simt_1()
func.func private @kernel_simt_1()
// EXAMPLE: pto-outline-simt-sections
