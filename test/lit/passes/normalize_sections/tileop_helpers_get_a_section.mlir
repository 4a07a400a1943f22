// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-materialize-tileop-sections,pto-materialize-tileop-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK-LABEL: @move_one(
// CHECK-SAME: pto.tileop.effects = ["read", "write", "none", "none"]
// CHECK-SAME: pto.tileop.kind = "vector"
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT: pto.tile_buf_addr
func.func private @move_one(%from: !vec, %to: !vec, %idle: !vec, %k: index) attributes {pto.tileop.helper} {
  %p = pto.tile_buf_addr %from : !vec -> !pto.ptr<f32, ub>
  %q = pto.tile_buf_addr %to : !vec -> !pto.ptr<f32, ub>
  %v = pto.load_scalar %p[%k] : !pto.ptr<f32, ub> -> f32
  pto.store_scalar %v, %q[%k] : !pto.ptr<f32, ub>, f32
  return
}

// CHECK-LABEL: @unknown_address(
// CHECK-SAME: pto.tileop.effects = ["write", "write", "none", "none", "none"]
func.func private @unknown_address(%a: !vec, %b: !vec, %at: i64, %k: index, %v: f32) attributes {pto.tileop.helper} {
  %p = pto.castptr %at : i64 -> !pto.ptr<f32, ub>
  pto.store_scalar %v, %p[%k] : !pto.ptr<f32, ub>, f32
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

func.func private @helper(%x: !vec) attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain Tile allocation or high-level TileOps}}
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

func.func private @helper() attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain Tile allocation or high-level TileOps}}
  %t = pto.alloc_tile : !vec
  return
}

// -----

func.func private @helper() attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain pipe synchronization}}
  pto.barrier <PIPE_V>
  return
}

// -----

func.func private @helper() attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain pipe synchronization}}
  pto.sync.set <PIPE_V>, 0
  return
}

// -----

func.func private @helper() attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain pre-existing sections}}
  pto.section.vector {
  }
  return
}

// -----

func.func private @helper() attributes {pto.tileop.helper} {
  // expected-error @below {{must not contain calls}}
  func.call @helper() : () -> ()
  return
}

// -----

// expected-error @below {{contains no Vector or Cube compute}}
func.func private @idle() attributes {pto.tileop.helper} {
  return
}

// -----

// expected-error @below {{takes only tiles and scalars}}
func.func private @pointer(%p: !pto.ptr<f32>) attributes {pto.tileop.helper} {
  return
}
