// RUN: ptopy-opt %s --split-input-file -p pto-lint --verify-diagnostics

!f32 = !pto.tile_buf<vec, 8x16xf32>
!i32 = !pto.tile_buf<vec, 8x16xi32>

func.func @in_place(%a: !f32, %b: !f32, %x: f32) {
  // expected-warning @+1 {{writes dst before it has finished with src on A2/A3}}
  pto.trecip ins(%a : !f32) outs(%a : !f32)
  // expected-warning @+1 {{writes dst before it has finished with scalar on A2/A3}}
  pto.tdivs ins(%x, %a : f32, !f32) outs(%a : !f32)
  pto.tdivs ins(%a, %x : !f32, f32) outs(%a : !f32)
  // expected-warning @+1 {{writes dst before it has finished with src1 on A2/A3}}
  pto.tfmod ins(%a, %b : !f32, !f32) outs(%b : !f32)
  // expected-warning @+1 {{writes dst before it has finished with base on A2/A3}}
  pto.tpow ins(%a, %b : !f32, !f32) outs(%a : !f32)
  return
}

func.func @divisor_read_again(%a: !i32, %b: !i32, %d: !i32, %n: index, %x: i32) {
  // expected-warning @+1 {{overwrites an integer src1 on A2/A3, but it is read again}}
  pto.trem ins(%a, %b : !i32, !i32) outs(%d : !i32)
  scf.for %i = %n to %n step %n {
    // expected-warning @+1 {{overwrites an integer src1 on A2/A3, but it is read again}}
    pto.trem ins(%a, %b : !i32, !i32) outs(%d : !i32)
  }
  scf.for %i = %n to %n step %n {
    pto.texpands ins(%x : i32) outs(%b : !i32)
    pto.trem ins(%a, %b : !i32, !i32) outs(%d : !i32)
  }
  return
}

func.func @no_column_to_spread(%a: !f32, %b: !f32) {
  // expected-warning @+1 {{src1 to be one col_major column or one row_major 32-byte block for each row}}
  pto.trowexpandmul ins(%a, %b : !f32, !f32) outs(%a : !f32)
  return
}

func.func @stray_settings(%a: !f32, %b: !f32, %x: f32) {
  // expected-warning @+1 {{has no setting 'precisionType', so it changes nothing}}
  pto.tmuls ins(%a, %x : !f32, f32) outs(%b : !f32) {precisionType = #pto<div_precision high_precision>}
  // expected-warning @+1 {{has no setting 'isbinary'}}
  pto.tcolsum ins(%a : !f32) outs(%b : !f32) {isbinary = true}
  pto.tabs ins(%a : !f32) outs(%b : !f32) {comment = "free", my.mode = #pto<cmp lt>}
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @registers_hold_the_steps(%a: !f32) {
    pto.trecip ins(%a : !f32) outs(%a : !f32)
    return
  }
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!gm = !pto.partition_tensor_view<16x16xf32>

func.func @relu_modes(%a: !acc, %out: !gm) {
  pto.tstore ins(%a : !acc) outs(%out : !gm) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  // expected-warning @+1 {{asks for pwl, which the library lacks}}
  pto.tstore ins(%a : !acc) outs(%out : !gm) {reluPreMode = #pto<relu_pre_mode pwl>}
  return
}
