// RUN: not ptopy-opt %s -p vpto-require-micro-ops 2>&1 | filecheck %s

!t = !pto.tile_buf<vec, 1x64xf32>

module attributes {pto.target_arch = "a5"} {
  func.func @tiles() {
    %tile = pto.alloc_tile : !t
    // CHECK: 'pto.texp' op needs the expansion of tile ops into micro-ops
    pto.texp ins(%tile : !t) outs(%tile : !t)
    return
  }
}
// EXAMPLE: vpto-require-micro-ops
