// RUN: ptopy-opt %s -p pto-plan-memory | filecheck %s

// Two of these fill vec.
!half = !pto.tile_buf<vec, 96x256xf32>
!out = !pto.partition_tensor_view<96x256xf32>

// CHECK-LABEL: func.func @read_on_every_trip(
// CHECK: arith.constant 0 : i64
// CHECK: scf.for
// CHECK: arith.constant 98304 : i64
// CHECK: arith.constant 98304 : i64
func.func @read_on_every_trip(%x: f32, %out: !out, %n: index) {
  %kept = pto.alloc_tile : !half
  pto.texpands ins(%x : f32) outs(%kept : !half)
  scf.for %i = %n to %n step %n {
    %a = pto.alloc_tile : !half
    pto.tabs ins(%kept : !half) outs(%a : !half)
    pto.tstore ins(%a : !half) outs(%out : !out)
    %b = pto.alloc_tile : !half
    pto.texpands ins(%x : f32) outs(%b : !half)
    pto.tstore ins(%b : !half) outs(%out : !out)
  }
  return
}

// CHECK-LABEL: func.func @in_place_at_last(
// CHECK: arith.constant 0 : i64
// CHECK: arith.constant 98304 : i64
// CHECK: arith.constant 0 : i64
func.func @in_place_at_last(%x: f32, %out: !out) {
  %a = pto.alloc_tile : !half
  %b = pto.alloc_tile : !half
  %sum = pto.alloc_tile : !half
  pto.texpands ins(%x : f32) outs(%a : !half)
  pto.texpands ins(%x : f32) outs(%b : !half)
  pto.tadd ins(%a, %b : !half, !half) outs(%sum : !half)
  pto.tstore ins(%sum : !half) outs(%out : !out)
  return
}

!most = !pto.tile_buf<vec, 128x256xf32>
!all = !pto.partition_tensor_view<128x256xf32>
// CHECK-LABEL: func.func @dead_between_two_fills(
// CHECK-COUNT-2: arith.constant 0 : i64
func.func @dead_between_two_fills(%x: f32, %out: !all) {
  %outer = pto.alloc_tile : !most
  %inner = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%outer : !most)
  pto.tstore ins(%outer : !most) outs(%out : !all)
  pto.texpands ins(%x : f32) outs(%inner : !most)
  pto.tstore ins(%inner : !most) outs(%out : !all)
  pto.tload ins(%out : !all) outs(%outer : !most)
  pto.tstore ins(%outer : !most) outs(%out : !all)
  return
}

// CHECK-LABEL: func.func @needed_on_one_side_only(
// CHECK-COUNT-2: arith.constant 0 : i64
func.func @needed_on_one_side_only(%x: f32, %out: !all, %c: i1) {
  %early = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%early : !most)
  scf.if %c {
    %other = pto.alloc_tile : !most
    pto.texpands ins(%x : f32) outs(%other : !most)
    pto.tstore ins(%other : !most) outs(%out : !all)
  } else {
    pto.tstore ins(%early : !most) outs(%out : !all)
  }
  return
}
