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

// CHECK-LABEL: @between_blocks
func.func @between_blocks(%flag: i8, %a: i32, %b: i32) -> i32 {
  // CHECK:      %[[LOW:.*]] = arith.cmpi slt, %arg0, %c4_i8
  // CHECK-NEXT: cf.cond_br %[[LOW]], ^bb1, ^bb2
  // CHECK:      %[[FIRST:.*]] = arith.cmpi eq, %arg0, %c-1_i8
  // CHECK-NEXT: cf.cond_br %[[FIRST]], ^bb4, ^bb3(%arg1 : i32)
  // CHECK:      %[[SECOND:.*]] = arith.cmpi eq, %arg0, %c4_i8
  // CHECK-NEXT: cf.cond_br %[[SECOND]], ^bb3(%arg2 : i32), ^bb3(%arg1 : i32)
  cf.switch %flag : i8, [default: ^given(%a : i32), 4: ^given(%b : i32), 255: ^other]
^given(%r: i32):
  return %r : i32
^other:
  return %b : i32
}
// EXAMPLE: pto-lower-index-switch
