// RUN: ptopy compile %s --pto-backend=emitc | filecheck %s
// RUN: not ptopy compile %s 2>&1 | filecheck %s --check-prefix=VPTO
// RUN: not ptopy compile %s -o %t.o 2>&1 | filecheck %s --check-prefix=OBJECT

!vec = !pto.tile_buf<vec, 16x16xf32>

// VPTO: error: {{.*}} needs the vpto backend, so child 'vector_half' (with 'step')
// VPTO: note: --out-dir
// VPTO: note: --pto-backend=emitc
// OBJECT: error: object files need the vendor's CANN toolchain

// CHECK: // Retargeted
// CHECK:      static AICORE void step_1(
// CHECK-NEXT: #if defined(__DAV_VEC__)
// CHECK:      TADD(
// CHECK:      static AICORE void kernel_vector(
// CHECK:      step_1(
// CHECK:      static AICORE void step_2(
// CHECK-NEXT: #if defined(__DAV_CUBE__)
// CHECK:      static AICORE void kernel_cube(
// CHECK:      step_2(
// CHECK:      extern "C" __global__ AICORE void kernel(
// CHECK-NEXT: kernel_vector(
// CHECK-NEXT: kernel_cube(
module {
  module @vector_half attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func private @step() {
      %x = pto.alloc_tile : !vec
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
      return
    }
    func.func @kernel() attributes {pto.entry} {
      func.call @step() : () -> ()
      return
    }
  }
  module attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func private @step() {
      pto.barrier <PIPE_M>
      return
    }
    func.func @kernel() attributes {pto.entry} {
      func.call @step() : () -> ()
      return
    }
  }
}
