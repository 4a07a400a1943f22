// RUN: ptopy-opt %s --pto-arch=a5 -p vpto-expand-simt-launches | filecheck %s

func.func private @body(%k: i32) attributes {pto.simt_entry} {
  return
}

// CHECK-LABEL: func.func @kernel(
// CHECK-SAME:    %[[X:[^:]+]]: i32, %[[Y:[^:]+]]: i32, %[[Z:[^:]+]]: i32)
// CHECK-NEXT:    pto.store_vfsimt_info %[[Z]], %[[Y]], %[[X]]
// CHECK-NEXT:    call @body(%[[Y]])
// CHECK-NEXT:    return
func.func @kernel(%x: i32, %y: i32, %z: i32) {
  pto.simt_launch @body<<<%x, %y, %z>>>(%y) : (i32) -> ()
  return
}
// EXAMPLE: vpto-expand-simt-launches
