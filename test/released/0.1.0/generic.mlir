"builtin.module"() ({
  "func.func"() <{function_type = (!pto.ptr<f32, gm>, !pto.ptr<f32, gm>, index) -> (), sym_name = "traced_exp"}> ({
  ^bb0(%arg0: !pto.ptr<f32, gm> loc(unknown), %arg1: !pto.ptr<f32, gm> loc(unknown), %arg2: index loc(unknown)):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index loc(unknown)
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index loc(unknown)
    %2 = "arith.constant"() <{value = 16 : index}> : () -> index loc(unknown)
    %3 = "arith.constant"() <{value = 256 : index}> : () -> index loc(unknown)
    %4 = "pto.make_tensor_view"(%arg0, %arg2, %3, %3, %1) <{operandSegmentSizes = array<i32: 1, 2, 2>}> : (!pto.ptr<f32, gm>, index, index, index, index) -> !pto.tensor_view<?x256xf32> loc(unknown)
    %5 = "pto.make_tensor_view"(%arg1, %arg2, %3, %3, %1) <{operandSegmentSizes = array<i32: 1, 2, 2>}> : (!pto.ptr<f32, gm>, index, index, index, index) -> !pto.tensor_view<?x256xf32> loc(unknown)
    %6 = "pto.alloc_tile"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> !pto.tile_buf<vec, 16x256xf32> loc(unknown)
    %7 = "pto.alloc_tile"() <{operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> !pto.tile_buf<vec, 16x256xf32> loc(unknown)
    "scf.for"(%0, %arg2, %2) ({
    ^bb0(%arg3: index loc(unknown)):
      %8 = "pto.partition_view"(%4, %arg3, %0, %2, %3) <{operandSegmentSizes = array<i32: 1, 2, 2>}> : (!pto.tensor_view<?x256xf32>, index, index, index, index) -> !pto.partition_tensor_view<16x256xf32> loc(unknown)
      %9 = "pto.partition_view"(%5, %arg3, %0, %2, %3) <{operandSegmentSizes = array<i32: 1, 2, 2>}> : (!pto.tensor_view<?x256xf32>, index, index, index, index) -> !pto.partition_tensor_view<16x256xf32> loc(unknown)
      "pto.trace_marker"(%arg3) <{drain = false, follows = [], group = "default", kind = "begin", lane = "in", name = "load"}> : (index) -> () loc(unknown)
      "pto.tload"(%8, %6) <{init_out_buffer = false, operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0, 0>}> : (!pto.partition_tensor_view<16x256xf32>, !pto.tile_buf<vec, 16x256xf32>) -> () loc(unknown)
      "pto.trace_marker"() <{drain = false, follows = [], group = "default", kind = "end", lane = "in", name = "load"}> : () -> () loc(unknown)
      "pto.trace_marker"() <{drain = false, follows = ["load"], group = "default", kind = "begin", lane = "out", name = "exp and store"}> : () -> () loc(unknown)
      "pto.texp"(%6, %7) <{precisionType = #pto<exp_precision default>}> : (!pto.tile_buf<vec, 16x256xf32>, !pto.tile_buf<vec, 16x256xf32>) -> () loc(unknown)
      "pto.tstore"(%7, %9) <{atomicType = #pto<atomic_type atomic_none>, operandSegmentSizes = array<i32: 1, 1, 0, 0>, reluPreMode = #pto<relu_pre_mode no_relu>, stPhase = #pto<st_phase unspecified>}> : (!pto.tile_buf<vec, 16x256xf32>, !pto.partition_tensor_view<16x256xf32>) -> () loc(unknown)
      "pto.trace_marker"() <{drain = false, follows = [], group = "default", kind = "end", lane = "out", name = "exp and store"}> : () -> () loc(unknown)
      "scf.yield"() : () -> () loc(unknown)
    }) : (index, index, index) -> () loc(unknown)
    "pto.trace_marker"() <{drain = true, follows = [], group = "default", kind = "instant", lane = "main", name = "done"}> : () -> () loc(unknown)
    "func.return"() : () -> () loc(unknown)
  }) {pto.entry} : () -> () loc(unknown)
}) : () -> () loc(unknown)
