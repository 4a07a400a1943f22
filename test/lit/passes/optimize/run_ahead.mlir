// RUN: ptopy compile %s --emit-pto-ir -o %t
// RUN: ptopy-opt %t -p pto-run-ahead --compare-each 2>&1 | filecheck %s
// RUN: ptopy compile %s --optimize --prove-sync 2>&1 | filecheck %s --check-prefix=PROVED

// The Cube core multiplies for the next trip while the Vector core answers this one.
// CHECK: remark: 'scf.for' op pushes {{.*}} ahead of the other core's answer
// CHECK-LABEL: func.func @cube
// CHECK: pto.tpush
// CHECK: scf.for
// CHECK: scf.if
// CHECK: pto.tpush
// CHECK-NEXT: }
// CHECK: pto.tpop
// PROVED: ahead of the other core's answer
// PROVED-NOT: plain code
!w = !pto.partition_tensor_view<64x64xf32>
!mat = !pto.tile_buf<mat, 64x64xf32, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 64x64xf32, blayout=col_major, slayout=row_major>
!right = !pto.tile_buf<right, 64x64xf32, slayout=col_major>
!acc = !pto.tile_buf<acc, 64x64xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 64x64xf32>
!boxed = !pto.tile_buf<vec, 64x64xf32, blayout=col_major, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @cube(%in: !w, %out: !w) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %there = pto.import_reserved_buffer {name = "there", peer_func = @vector} -> i32
    %back = pto.reserve_buffer {name = "back", size = 65536, location = <mat>, auto = true} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 16384, slot_num = 4}(c2v_consumer_buf = %there : i32)
    pto.aic_initialize_pipe {id = 1, dir_mask = 2, slot_size = 16384, slot_num = 4}(v2c_consumer_buf = %back : i32)
    scf.for %i = %c0 to %c6 step %c1 {
      %m = pto.alloc_tile : !mat
      %l = pto.alloc_tile : !left
      %r = pto.alloc_tile : !right
      %product = pto.alloc_tile : !acc
      pto.tload ins(%in : !w) outs(%m : !mat)
      pto.tmov ins(%m : !mat) outs(%l : !left)
      pto.tmov ins(%m : !mat) outs(%r : !right)
      pto.tmatmul ins(%l, %r : !left, !right) outs(%product : !acc)
      pto.tpush_to_aiv(%product : !acc) {id = 0, split = 0}
      %answer = pto.tpop_from_aiv {id = 1, split = 0} -> !mat
      %second = pto.alloc_tile : !acc
      pto.tmov ins(%answer : !mat) outs(%l : !left)
      pto.tfree_from_aiv {id = 1, split = 0}
      pto.tmatmul ins(%l, %r : !left, !right) outs(%second : !acc)
      pto.tstore ins(%second : !acc) outs(%out : !w)
    }
    return
  }
  func.func @vector(%in: !w, %out: !w) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %there = pto.reserve_buffer {name = "there", size = 65536, location = <vec>, auto = true} -> i32
    %back = pto.import_reserved_buffer {name = "back", peer_func = @cube} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 16384, slot_num = 4}(c2v_consumer_buf = %there : i32)
    pto.aiv_initialize_pipe {id = 1, dir_mask = 2, slot_size = 16384, slot_num = 4}(v2c_consumer_buf = %back : i32)
    scf.for %i = %c0 to %c6 step %c1 {
      %product = pto.tpop_from_aic {id = 0, split = 0} -> !vec
      %x = pto.alloc_tile : !vec
      %answer = pto.alloc_tile : !boxed
      pto.tabs ins(%product : !vec) outs(%x : !vec)
      pto.tfree_from_aic {id = 0, split = 0}
      pto.tmov ins(%x : !vec) outs(%answer : !boxed)
      pto.tpush_to_aic(%answer : !boxed) {id = 1, split = 0}
    }
    return
  }
}
// EXAMPLE: pto-strip-trace-markers,pto-check-level,pto-validate-struct-origins,pto-validate-inttoptr-uses,pto-lowering-sync-to-pipe,pto-lower-index-switch,pto-materialize-tileop-sections,pto-normalize-uncovered-tile-sections,pto-validate-physical-section-boundaries,pto-inline-backend-helpers,pto-resolve-peers,pto-assign-default-frontend-pipe-id,pto-lower-frontend-pipe-ops,pto-infer-validate-pipe-init,pto-rematerialize-fixpipe-vector-quant,pto-infer-layout,pto-remove-identity-tmov,pto-a5-normalize-tmov,pto-lift-scale-bindings,pto-materialize-implicit-tmp,pto-plan-memory,pto-lint,pto-check-operand-overlap,pto-resolve-reserved-buffers,pto-run-ahead
