// RUN: ptopy-opt %s --no-sync -p pto-flush-scalar-stores,pto-flush-scalar-stores | filecheck %s
// EXAMPLE: pto-flush-scalar-stores

!gm = !pto.ptr<i32, gm>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  // CHECK-LABEL: func.func @called
  // CHECK-NOT:   pto.dcci
  // CHECK:       pto.barrier <PIPE_ALL>
  // CHECK-NEXT:  pto.dcci %{{[^ ]+}} "ENTIRE_DATA_CACHE"
  // CHECK-NEXT:  pto.dsb "ALL"
  // CHECK-NEXT:  return
  func.func @called(%out: !gm, %at: index, %value: i32) {
    pto.store %value, %out[%at] : !gm, i32
    return
  }

  // CHECK-LABEL: func.func @with_tiles
  // CHECK:       pto.dcci
  func.func @with_tiles(%out: !gm, %at: index) attributes {pto.entry} {
    %tile = pto.alloc_tile : !pto.tile_buf<vec, 1x8xi32>
    %value = pto.tgetval ins(%tile, %at : !pto.tile_buf<vec, 1x8xi32>, index) outs : i32
    pto.store %value, %out[%at] : !gm, i32
    return
  }

  // Threads do not use the scalar cache, and with no sync flag a kernel of instructions gains none.
  // CHECK-LABEL: func.func @threads
  // CHECK-NOT:   pto.dcci
  func.func @threads(%out: !gm, %at: index, %value: i32) {
    pto.section.simt<<<1, 1, 1>>> {
      pto.store %value, %out[%at] : !gm, i32
    }
    return
  }

  func.func @verbatim(%out: !gm, %at: index, %value: i32) attributes {pto.entry} {
    pto.store %value, %out[%at] : !gm, i32
    return
  }
}
