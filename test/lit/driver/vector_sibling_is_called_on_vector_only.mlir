// RUN: rm -rf %t && ptopy compile %s --out-dir %t && cat %t/*/unit0.cpp | filecheck %s

// The vpto child is built for the Vector core alone, so the Cube core has no such symbol.
// CHECK:      void entry(
// CHECK:      for (
// CHECK-NEXT: #if defined(__DAV_VEC__)
// CHECK-NOT:  #endif
// CHECK:      clear(
!part = !pto.partition_tensor_view<8x8xf32>
!vec = !pto.tile_buf<vec, 8x8xf32>
module {
  module attributes {pto.backend = "emitc"} {
    func.func private @clear(!part)
    func.func @entry(%out: !part, %lo: index, %n: index) attributes {pto.entry} {
      scf.for %i = %lo to %n step %n {
        func.call @clear(%out) : (!part) -> ()
      }
      return
    }
  }
  module attributes {pto.backend = "vpto"} {
    func.func @clear(%out: !part) attributes {pto.visibility = "external"} {
      %tile = pto.alloc_tile : !vec
      pto.tstore ins(%tile : !vec) outs(%out : !part)
      return
    }
  }
}
