// RUN: not ptopy check %s --pto-arch=a3 2>&1 | filecheck %s

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 16x16xf32>

func.func @drain() {
  %product = pto.alloc_tile : !acc
  %copy = pto.alloc_tile : !vec
  pto.tmov ins(%product : !acc) outs(%copy : !vec)
  return
}

// CHECK: illegal_copy.mlir:9:3: error: 'pto.tmov' op {{.*}} from acc to vec
// CHECK: note: {{.*}}workspace
