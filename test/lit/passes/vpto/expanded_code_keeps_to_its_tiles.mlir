// RUN: ptopy compile %s --enable-insert-sync --emit-vpto | ptopy check - | filecheck %s

// Registers are wider than these rows, and the last load runs beside all the Vector work. So the checker
// must see that no lane past a tail counts, and that a gather stays in its tile.
// CHECK: 0 errors, 0 warnings

!floats = !pto.tile_buf<vec, 16x24xf32>
!words = !pto.tile_buf<vec, 16x24xi32>
!bits = !pto.tile_buf<vec, 16x32xi8, valid=16x3>
!row = !pto.tile_buf<vec, 1x24xf32>
!all = !pto.tensor_view<?x?xf32>
!part = !pto.partition_tensor_view<16x24xf32>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  func.func @kernel(%gm: !pto.ptr<f32>) attributes {pto.entry} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c24 = arith.constant 24 : index
    %zero = arith.constant 0.0 : f32
    %all = pto.make_tensor_view %gm, shape = [%c16, %c24], strides = [%c24, %c1] : !all
    %part = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c16, %c24] : !all -> !part
    %x = pto.alloc_tile : !floats
    %late = pto.alloc_tile : !floats
    %y = pto.alloc_tile : !floats
    %places = pto.alloc_tile : !words
    %signs = pto.alloc_tile : !bits
    %sums = pto.alloc_tile : !row
    pto.tload ins(%part : !part) outs(%x : !floats)
    pto.tload ins(%part : !part) outs(%late : !floats)
    pto.tcvt ins(%x : !floats) outs(%places : !words)
    pto.tgather ins(%x, %places : !floats, !words) outs(%y : !floats)
    pto.tcmps ins(%x, %zero {cmpMode = #pto<cmp gt>} : !floats, f32) outs(%signs : !bits)
    pto.tsel ins(%signs, %x, %y : !bits, !floats, !floats) outs(%y : !floats)
    pto.tcolsum ins(%x : !floats) outs(%sums : !row)
    pto.tcolexpanddiv ins(%y, %sums : !floats, !row) outs(%y : !floats)
    pto.tadd ins(%y, %late : !floats, !floats) outs(%y : !floats)
    pto.tstore ins(%y : !floats) outs(%part : !part)
    return
  }
}
