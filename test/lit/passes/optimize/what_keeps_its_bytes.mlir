// RUN: ptopy-opt %s -p pto-remove-dead-tile-ops,pto-multi-buffer,pto-separate-tiles --compare-each \
// RUN:   2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!sized = !pto.tile_buf<vec, 16x64xf32, valid=?x?>
!w = !pto.partition_tensor_view<16x64xf32>

// The inner loop's first trip takes what its last trip loaded, one trip of the outer loop ago.
// CHECK-LABEL: @carried_by_the_outer_loop
// CHECK: [[X:%.+]] = pto.alloc_tile
// CHECK: scf.for
// CHECK: pto.tload {{.*}} outs([[X]] :
func.func @carried_by_the_outer_loop(%from: !w, %to: !w, %last: !w) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  %y = pto.alloc_tile addr = %high : !t
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      %is_later = arith.cmpi ne, %i, %c0 : index
      %is_first = arith.cmpi eq, %j, %c0 : index
      scf.if %is_later {
        scf.if %is_first {
          pto.tstore ins(%x : !t) outs(%last : !w)
        }
      }
      pto.tload ins(%from : !w) outs(%x : !t)
      pto.tneg ins(%x : !t) outs(%y : !t)
      pto.tadd ins(%x, %y : !t, !t) outs(%y : !t)
      pto.tadd ins(%x, %y : !t, !t) outs(%y : !t)
    }
    pto.tstore ins(%y : !t) outs(%to : !w)
  }
  return
}

// Only its shape is asked for under this name, but its bytes are read through the branch.
// CHECK-LABEL: @handed_on
// CHECK: [[AT:%.+]] = arith.constant 65536 : i64
// CHECK: pto.alloc_tile addr = [[AT]] valid_row
func.func @handed_on(%a: !w, %b: !w, %c: !w, %d: !w, %p: i1) {
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 65536 : i64
  %filled = pto.alloc_tile addr = %high : !t
  %same = pto.alloc_tile addr = %high valid_row = %c16 valid_col = %c64 : !sized
  pto.tload ins(%a : !w) outs(%filled : !t)
  pto.set_validshape %same, %c16, %c64 : !sized
  %either = arith.select %p, %same, %same : !sized
  pto.tstore ins(%either : !sized) outs(%b : !w)
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%a : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%c : !w)
  pto.tload ins(%a : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%d : !w)
  return
}

// CHECK-LABEL: @resized_in_a_while
// CHECK: pto.set_validshape
func.func @resized_in_a_while(%from: !w, %to: !w) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low valid_row = %c0 valid_col = %c0 : !sized
  %end = scf.while (%i = %c0) : (index) -> index {
    %goes_on = arith.cmpi slt, %i, %c64 : index
    scf.condition(%goes_on) %i : index
  } do {
  ^body(%j: index):
    pto.set_validshape %x, %c16, %c64 : !sized
    pto.tload ins(%from : !w) outs(%x : !sized)
    pto.tstore ins(%x : !sized) outs(%to : !w)
    %next = arith.addi %j, %c16 : index
    scf.yield %next : index
  }
  return
}

// What it loads last is for its next call.
// CHECK-LABEL: @delay
// CHECK: pto.tload
func.func private @delay(%from: !w, %to: !w, %is_primed: i1) {
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  scf.if %is_primed {
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  pto.tload ins(%from : !w) outs(%x : !t)
  return
}
// CHECK-LABEL: @twice
func.func @twice(%from: !w, %to: !w) {
  %false = arith.constant false
  %true = arith.constant true
  func.call @delay(%from, %to, %false) : (!w, !w, i1) -> ()
  func.call @delay(%from, %to, %true) : (!w, !w, i1) -> ()
  return
}
