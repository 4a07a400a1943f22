// RUN: ptopy compile %s --pto-arch=a5 --pto-level=level3 --optimize -o %t 2>&1 | filecheck %s

// A5 never touches the scratch tile of a sum. The placeholder has no address, and keeps no other tile at its own.
// CHECK: remark: 'scf.for' op has {{.}} slots
// CHECK-NOT: plain code
!t = !pto.tile_buf<vec, 16x64xf32>
!sums = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!w = !pto.partition_tensor_view<16x64xf32>
func.func @centred(%from: !w, %to: !w, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  scf.for %i = %c0 to %n step %c1 {
    %x = pto.alloc_tile addr = %low : !t
    %sums = pto.alloc_tile addr = %high : !sums
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.trowsum ins(%x : !t) outs(%sums : !sums)
    pto.trowexpandsub ins(%x, %sums : !t, !sums) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}
