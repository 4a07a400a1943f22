// RUN: ROUNDTRIP
// RUN: ptopy-opt %s -t cpp | filecheck %s --check-prefix=CPP

!grid = !pto.local_array<2x3xf32>
!pair = !pto.struct<i8, !pto.struct<f32, ui16>>

// CPP: using ArrayRow_3xf32 = float[3];
// CPP: struct PtoStruct_f32_ui16 {
// CPP: struct PtoStruct_i8_S_f32_ui16_E {
// CPP-NEXT: int8_t f0;
// CPP-NEXT: PtoStruct_f32_ui16 f1;

// CPP: void fill(ArrayRow_3xf32* grid, PtoStruct_i8_S_f32_ui16_E* pair, int64_t i, float x)
func.func private @fill(%grid: !grid, %pair: !pair, %i: index, %x: f32) {
  // CHECK: pto.local_array_set %arg0[%arg2, %arg2], %arg3 : !pto.local_array<2x3xf32>, f32
  // CPP-NEXT: grid[i][i] = x;
  pto.local_array_set %grid[%i, %i], %x : !grid, f32
  // CHECK: pto.struct_set %arg1 [1, 0], %arg3 : !pto.struct<i8, !pto.struct<f32, ui16>>, f32
  // CPP-NEXT: pair->f1.f0 = x;
  pto.struct_set %pair[1, 0], %x : !pair, f32
  return
}

func.func @reads_are_not_moved_past_writes(%i: index, %x: f32) -> (f32, f32) {
  // CHECK: %0 = pto.declare_local_array -> !pto.local_array<2x3xf32>
  // CPP: float grid[2][3];
  %grid = pto.declare_local_array -> !grid
  // CPP-NEXT: PtoStruct_i8_S_f32_ui16_E pair;
  %pair = pto.declare_struct -> !pair
  // CHECK: %2 = pto.local_array_get %0[%arg0, %arg0] : !pto.local_array<2x3xf32> -> f32
  // CPP-NEXT: float {{.*}} = grid[i][i];
  %0 = pto.local_array_get %grid[%i, %i] : !grid -> f32
  // CHECK: %3 = pto.struct_get %1 [1, 0] : {{.*}} -> f32
  // CPP-NEXT: float {{.*}} = pair.f1.f0;
  %1 = pto.struct_get %pair[1, 0] : !pair -> f32
  // CPP-NEXT: fill(grid, &pair, i, x);
  func.call @fill(%grid, %pair, %i, %x) : (!grid, !pair, index, f32) -> ()
  return %0, %1 : f32, f32
}

func.func @event_ids(%i: index) {
  // CHECK: %0 = pto.declare_eventid_array -> !pto.eventid_array<2>
  // CPP: int64_t ids[2] = {};
  %ids = pto.declare_eventid_array -> !pto.eventid_array<2>
  // CHECK: pto.eventid_array_set %0[%arg0], %arg0 : !pto.eventid_array<2>
  // CPP-NEXT: ids[i] = i;
  pto.eventid_array_set %ids[%i], %i : !pto.eventid_array<2>
  // CPP-NEXT: int64_t id = ids[i];
  %id = pto.eventid_array_get %ids[%i] : !pto.eventid_array<2>
  // CPP-NEXT: set_flag(PIPE_MTE2, PIPE_V, (event_t)id);
  pto.set_flag_dyn[<PIPE_MTE2>, <PIPE_V>, %id]
  return
}
