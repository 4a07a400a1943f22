// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s
// RUN: ptopy-opt %s -p 'pto-insert-sync{event-id-max=1}' | filecheck %s --check-prefix ONE
// RUN: not ptopy-opt %s -p 'pto-insert-sync{event-id-max=-1}' 2>&1 | filecheck %s --check-prefix BAD

!tile = !pto.tile_buf<vec, 8x8xf32>
!view = !pto.partition_tensor_view<8x8xf32>

// CHECK: EVENT_ID1
// ONE-NOT: EVENT_ID1
// ONE: return
// BAD: error: event-id-max cannot be negative, got -1
func.func @f(%in: !view) {
  %a = pto.alloc_tile : !tile
  %b = pto.alloc_tile : !tile
  pto.tload ins(%in : !view) outs(%a : !tile)
  pto.tload ins(%in : !view) outs(%b : !tile)
  pto.tabs ins(%a : !tile) outs(%a : !tile)
  pto.tabs ins(%b : !tile) outs(%b : !tile)
  return
}
// EXAMPLE: pto-insert-sync
// EXAMPLE: pto-graph-sync-solver
