// RUN: ptopy-opt %s --split-input-file -p pto-normalize-uncovered-tile-sections | filecheck %s

!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK: module attributes {pto.kernel_kind = #pto.kernel_kind<cube>}
// CHECK-NEXT: @one_kind_settles_every_flag
func.func @one_kind_settles_every_flag(%w: !win16, %m: !mat) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.tstore ins(%m : !mat) outs(%w : !win16)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win = !pto.partition_tensor_view<16x16xf32>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK-LABEL: @only_cube_stores
// CHECK:      pto.section.cube {
// CHECK-NEXT:   pto.tload
// CHECK-NEXT:   pto.set_flag
// CHECK-NEXT:   pto.wait_flag
// CHECK-NEXT:   pto.tstore
func.func @only_cube_stores(%x: !vec, %w: !win16, %m: !mat, %g: !win) {
  pto.tload ins(%g : !win) outs(%x : !vec)
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.set_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.tstore ins(%m : !mat) outs(%w : !win16)
  return
}

// CHECK-LABEL: @a_set_looks_back_and_a_wait_ahead
// CHECK:      pto.section.cube {
// CHECK-NEXT:   pto.tload
// CHECK-NEXT:   pto.sync.set
// CHECK-NEXT: }
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.sync.wait
// CHECK-NEXT:   pto.tload
func.func @a_set_looks_back_and_a_wait_ahead(%x: !vec, %w: !win16, %m: !mat, %g: !win) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  pto.sync.set <PIPE_MTE2>, 1
  pto.sync.wait <PIPE_MTE2>, 1
  pto.tload ins(%g : !win) outs(%x : !vec)
  return
}

// A wait that cannot be guarded would hang the core that skips the set, so neither is.
// CHECK-LABEL: @events_are_not_parted
// CHECK-NEXT: pto.record_event
// CHECK-NEXT: scf.for
func.func @events_are_not_parted(%x: !vec, %n: index) {
  pto.record_event [#pto.pipe_event_type<TLOAD>, #pto.pipe_event_type<TVEC>, #pto.event<EVENT_ID0>]
  scf.for %i = %n to %n step %n {
    pto.wait_event [#pto.pipe_event_type<TLOAD>, #pto.pipe_event_type<TVEC>, #pto.event<EVENT_ID0>]
    pto.section.vector {
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
    }
  }
  return
}
