// RUN: ptopy-opt %s -p pto-bufid-sync --pto-arch=a5 | filecheck %s
// RUN: not ptopy-opt %s -p pto-bufid-sync --pto-arch=a3 2>&1 | filecheck %s --check-prefix=A3

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// Lock 0 is the kernel's own.
// CHECK: pto.tload
// CHECK-NEXT: pto.get_buf[{{.*}}TLOAD>, 1, 0]
// CHECK-NEXT: pto.rls_buf[{{.*}}TLOAD>, 1, 0]
// CHECK-NEXT: pto.get_buf[{{.*}}TSTORE_VEC>, 1, 0]
// CHECK-NEXT: pto.rls_buf[{{.*}}TSTORE_VEC>, 1, 0]
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// A3: error: 'func.func' op cannot be synchronized with get_buf and rls_buf on A2/A3
func.func @relay(%in: !w, %out: !w, %x: !t) {
  pto.get_buf[<TVEC>, 0]
  pto.rls_buf[<TVEC>, 0]
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}
// EXAMPLE: pto-bufid-sync
