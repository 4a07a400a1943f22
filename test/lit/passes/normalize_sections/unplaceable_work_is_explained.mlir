// RUN: DIAGNOSTICS -p pto-normalize-uncovered-tile-sections

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

func.func @both_cores_in_one_loop(%x: !vec, %w: !win16, %m: !mat, %n: index) {
  // expected-error @below {{saw both vector-like and cube-like ops}}
  scf.for %i = %n to %n step %n {
    // expected-note @below {{wrap it in pto.section.vector}}
    pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
    // expected-note @below {{wrap it in pto.section.cube}}
    pto.tload ins(%w : !win16) outs(%m : !mat)
  }
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

func.func private @fetch(%w: !win16, %m: !mat) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  return
}
func.func @cube_call_in_a_vector_loop(%x: !vec, %w: !win16, %m: !mat, %n: index) {
  // expected-error @below {{saw both vector-like and cube-like ops}}
  scf.for %i = %n to %n step %n {
    pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
    // expected-note @below {{'func.call' needs the cube core}}
    func.call @fetch(%w, %m) : (!win16, !mat) -> ()
  }
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win = !pto.partition_tensor_view<16x16xf32>
!win16 = !pto.partition_tensor_view<16x16xf16>

func.func @both_cores_load(%x: !vec, %w: !win16, %m: !mat, %g: !win) {
  pto.tload ins(%g : !win) outs(%x : !vec)
  pto.tload ins(%w : !win16) outs(%m : !mat)
  // expected-error @below {{ambiguous op(s): 'pto.set_flag'}}
  pto.set_flag[<PIPE_MTE2>, <PIPE_S>, <EVENT_ID0>]
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

func.func @half_wrapped(%x: !vec, %n: index) {
  // expected-error @below {{mixes nested explicit pto.section.*}}
  scf.for %i = %n to %n step %n {
    pto.section.vector {
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
    }
    // expected-note @below {{wrap 'pto.tmul' in a section too}}
    pto.tmul ins(%x, %x : !vec, !vec) outs(%x : !vec)
  }
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// expected-error @below {{has several blocks and no single kind}}
func.func @branches(%x: !vec, %w: !win16, %m: !mat) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  cf.br ^next
^next:
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

func.func @returned(%x: !vec, %w: !win16, %m: !mat, %k: index) -> f32 {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  // expected-note @below {{the value is made here}}
  %read = pto.tgetval ins(%x, %k : !vec, index) outs : f32
  // expected-error @below {{uses a value that only the vector core has}}
  return %read : f32
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

func.func @effect_in_between(%x: !vec, %w: !win16, %m: !mat, %k: index, %p: !pto.ptr<f32>, %v: f32) {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  %read = pto.tgetval ins(%x, %k : !vec, index) outs : f32
  // expected-error @below {{stands between a value that only the vector core has and a use}}
  pto.store_scalar %v, %p[%k] : !pto.ptr<f32>, f32
  pto.tadds ins(%x, %read : !vec, f32) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xi32>
!mat = !pto.tile_buf<mat, 16x16xf16, valid=?x?, blayout=col_major, slayout=row_major>

func.func @cube_would_keep_the_old_shape(%x: !vec, %m: !mat, %k: index, %fill: f16) {
  %read = pto.tgetval ins(%x, %k : !vec, index) outs : i32
  %rows = arith.index_cast %read : i32 to index
  // expected-error @below {{uses a value that only the vector core has}}
  pto.set_validshape %m, %rows, %k : !mat
  pto.texpands ins(%fill : f16) outs(%m : !mat)
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
func.func @scalar_store_of_the_other_core(%m: !mat, %p: !pto.ptr<f32, ub>, %s: f32, %n: index) {
  // expected-error @below {{saw both vector-like and cube-like ops}}
  scf.for %i = %n to %n step %n {
    // expected-note @below {{'pto.store_scalar' needs the vector core}}
    pto.store_scalar %s, %p[%i] : !pto.ptr<f32, ub>, f32
    // expected-note @below {{'pto.texpands' needs the cube core}}
    pto.texpands ins(%s : f32) outs(%m : !mat)
  }
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
func.func @cube_cannot_load_from_vec(%m: !mat, %p: !pto.ptr<f32, ub>, %n: index) {
  // expected-note @below {{the value is made here}}
  %s = pto.load_scalar %p[%n] : !pto.ptr<f32, ub> -> f32
  // expected-error @below {{uses a value that only the vector core has}}
  pto.texpands ins(%s : f32) outs(%m : !mat)
  return
}
