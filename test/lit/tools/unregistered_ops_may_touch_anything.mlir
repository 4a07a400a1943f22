// RUN: ptopy-opt %s --allow-unregistered-dialect -p pto-lower --mlir-use-nameloc-as-prefix --mlir-print-local-scope | filecheck %s
// RUN: not ptopy-opt %s 2>&1 | filecheck %s --check-prefix=REFUSED
// RUN: not ptopy-opt %s --allow-unregistered-dialect -p pto-lower -t cpp 2>&1 | filecheck %s --check-prefix=CPP

// REFUSED: error: unregistered operation 'their.poke'
// CPP: error: {{.*}}has no C++ form

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

// The op may keep the address of %x, so %y gets other bytes.
// CHECK:      func.func @k(%in: {{.*}}, %out:
// CHECK-DAG:    %[[X:[^ ]+]] = arith.constant 0 : i64
// CHECK-DAG:    %[[Y:[^ ]+]] = arith.constant 1024 : i64
// CHECK:        pto.tload
// CHECK-NEXT:   pto.barrier <PIPE_ALL>
// CHECK-NEXT:   %unused = "their.poke"(%x) <{depth = 2 : i64}> {tag = #their.tag<1>} : ({{.*}}) -> !their.token
// CHECK-NEXT:   pto.barrier <PIPE_ALL>
// CHECK-NEXT:   pto.barrier <PIPE_ALL>
// CHECK-NEXT:   "their.twice"() ({
// CHECK:          pto.tload
// CHECK:          pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>
// CHECK:          pto.tstore
func.func @k(%in: !win, %out: !win) {
  %x = pto.alloc_tile : !vec
  %y = pto.alloc_tile : !vec
  pto.tload ins(%in : !win) outs(%x : !vec)
  %unused = "their.poke"(%x) <{depth = 2}> {tag = #their.tag<1>} : (!vec) -> !their.token
  "their.twice"() ({
    pto.tload ins(%in : !win) outs(%y : !vec)
    pto.tstore ins(%y : !vec) outs(%out : !win)
    "their.end"() : () -> ()
  }) : () -> ()
  return
}
