// RUN: not ptopy compile %s --pto-backend=vpto --emit-vpto 2>&1 | filecheck %s

!t = !pto.tile_buf<vec, 1x64xf32>

module attributes {pto.target_arch = "a5"} {
  module attributes {pto.backend = "emitc"} {
    func.func @tiles() attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>} {
      %tile = pto.alloc_tile : !t
      // CHECK: 'pto.texp' op needs the expansion of tile ops into micro-ops
      pto.texp ins(%tile : !t) outs(%tile : !t)
      return
    }
  }
}
