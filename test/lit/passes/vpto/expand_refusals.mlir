// RUN: ptopy-opt %s -p pto-expand-tile-ops --split-input-file --verify-diagnostics

module attributes {pto.target_arch = "a5"} {
  func.func @no_template(%tile: !pto.tile_buf<vec, 8x64xf32>) {
    // expected-error @+1 {{'pto.tprint' op has no expansion into micro-ops}}
    pto.tprint ins(%tile : !pto.tile_buf<vec, 8x64xf32>)
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @two_roundings(%words: !pto.tile_buf<vec, 8x64xi32>, %floats: !pto.tile_buf<vec, 8x64xbf16>) {
    // expected-error @+1 {{has no expansion into micro-ops from i32 to bf16}}
    pto.tcvt ins(%words : !pto.tile_buf<vec, 8x64xi32>) outs(%floats : !pto.tile_buf<vec, 8x64xbf16>)
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @short_offsets(%tall: !pto.tile_buf<vec, 128x1024xi8>, %wide: !pto.tile_buf<vec, 1024x128xi8>) {
    // expected-error @+1 {{narrow elements have offsets of 16 bits}}
    pto.ttrans ins(%tall : !pto.tile_buf<vec, 128x1024xi8>) outs(%wide : !pto.tile_buf<vec, 1024x128xi8>)
    return
  }
}

// -----

module attributes {pto.target_arch = "a3"} {
  func.func @older_target(%tile: !pto.tile_buf<vec, 8x64xf32>, %part: !pto.partition_tensor_view<8x64xf32>) {
    // expected-error @+1 {{for A2/A3, but only for A5}}
    pto.tload ins(%part : !pto.partition_tensor_view<8x64xf32>) outs(%tile : !pto.tile_buf<vec, 8x64xf32>)
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @unplanned() {
    // expected-error @+1 {{while it has no address}}
    %tile = pto.alloc_tile : !pto.tile_buf<vec, 8x64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @spread_out(%tile: !pto.tile_buf<vec, 8x64xf32>, %gm: !pto.ptr<f32>, %n: index) {
    %c2 = arith.constant 2 : index
    %all = pto.make_tensor_view %gm, shape = [%n, %n], strides = [%n, %c2] : !pto.tensor_view<?x?xf32>
    %part = pto.partition_view %all, offsets = [%n, %n], sizes = [%n, %n] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<8x64xf32>
    // expected-error @+1 {{with the elements of a line 2 apart in GM}}
    pto.tload ins(%part : !pto.partition_tensor_view<8x64xf32>) outs(%tile : !pto.tile_buf<vec, 8x64xf32>)
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  // expected-error @+1 {{is an entry, so it cannot gain parameters}}
  func.func @entry(%part: !pto.partition_tensor_view<8x64xf32>) attributes {pto.entry} {
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  module attributes {pto.backend = "emitc"} {
    func.func private @across(!pto.tile_buf<vec, 8x64xf32>)
  }
  module attributes {pto.backend = "vpto"} {
    // expected-error @+1 {{cannot exchange tiles or views with C++}}
    func.func @across(%tile: !pto.tile_buf<vec, 8x64xf32>) {
      return
    }
  }
}
