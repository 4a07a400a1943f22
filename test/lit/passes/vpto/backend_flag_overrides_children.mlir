// RUN: ptopy compile %s --pto-backend=vpto --emit-vpto | filecheck %s

!t = !pto.tile_buf<vec, 1x64xf32>

module attributes {pto.target_arch = "a5"} {
  module attributes {pto.backend = "emitc"} {
    func.func @tiles() attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>} {
      %tile = pto.alloc_tile : !t
      %copy = pto.alloc_tile : !t
      // CHECK: pto.vsts
      pto.tmov ins(%tile : !t) outs(%copy : !t)
      return
    }
  }
}
