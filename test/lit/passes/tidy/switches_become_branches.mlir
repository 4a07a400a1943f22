// RUN: ptopy-opt %s -p pto-lower-index-switch | filecheck %s

// CHECK-LABEL: @four_arms
func.func @four_arms(%i: index, %a: i32, %b: i32, %c: i32, %d: i32) -> i32 {
  // CHECK:      %[[TWO:.*]] = arith.cmpi eq, %arg0, %c2 : index
  // CHECK:      %[[FIVE:.*]] = arith.cmpi eq, %arg0, %c5 : index
  // CHECK:      %[[NINE:.*]] = arith.cmpi eq, %arg0, %c9 : index
  // CHECK-NEXT: %[[EITHER:.*]] = arith.ori %[[TWO]], %[[FIVE]]
  // CHECK-NEXT: %[[RESULT:.*]] = scf.if %[[EITHER]]
  // CHECK-NEXT:   scf.if %[[TWO]]
  // CHECK-NEXT:     scf.yield %arg1
  // CHECK-NEXT:   } else {
  // CHECK-NEXT:     scf.yield %arg2
  // CHECK:        scf.if %[[NINE]]
  // CHECK-NEXT:     scf.yield %arg3
  // CHECK-NEXT:   } else {
  // CHECK-NEXT:     scf.yield %arg4
  // CHECK:      return %[[RESULT]]
  %0 = scf.index_switch %i -> i32
  case 2 { scf.yield %a : i32 }
  case 5 { scf.yield %b : i32 }
  case 9 { scf.yield %c : i32 }
  default { scf.yield %d : i32 }
  return %0 : i32
}

// CHECK-LABEL: @default_alone
func.func @default_alone(%i: index, %a: i32) -> i32 {
  // CHECK-NEXT: %[[SUM:.*]] = arith.addi
  // CHECK-NEXT: return %[[SUM]]
  %0 = scf.index_switch %i -> i32
  default {
    %1 = scf.index_switch %i -> i32 default {
      %sum = arith.addi %a, %a : i32
      scf.yield %sum : i32
    }
    scf.yield %1 : i32
  }
  return %0 : i32
}
