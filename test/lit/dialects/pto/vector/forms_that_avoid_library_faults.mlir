// RUN: ptopy-opt %s --split-input-file -p pto-materialize-implicit-tmp -t cpp | filecheck %s

!narrow = !pto.tile_buf<vec, 4x32xf32, valid=4x24>
!tall = !pto.tile_buf<vec, 256x8xf32>
!row = !pto.tile_buf<vec, 1x8xf32>
!long = !pto.tile_buf<vec, 8x2048xf32, valid=8x128>
!short = !pto.tile_buf<vec, 8x128xf32>
!longest = !pto.tile_buf<vec, 2x16384xf32, valid=?x?>

// CHECK-LABEL: void other_paths(
func.func @other_paths(%n: !narrow, %t: !tall, %r: !row, %l: !long, %s: !short, %x: !longest, %k: f32) {
  // CHECK-NEXT: VecF32_4x32_Dyn n_view(n.GetValidRow(), n.GetValidCol());
  // CHECK-NEXT: TASSIGN(n_view, (uint64_t)n.data());
  // CHECK-NEXT: TEXPANDS(n_view, k);
  pto.texpands ins(%k : f32) outs(%n : !narrow)
  // CHECK-NEXT: VecF32_256x8_Dyn t_view(
  // CHECK:      TCOLEXPANDMUL(t_view, t, r);
  pto.tcolexpandmul ins(%t, %r : !tall, !row) outs(%t : !tall)
  // CHECK-NEXT: VecF32_65x128_Valid8x128 s_view;
  // CHECK:      TMULS(s_view, l, k);
  pto.tmuls ins(%l, %k : !long, f32) outs(%s : !short)
  // CHECK-NEXT: VecF32_65x128_Valid8x128 [[VIEW:\w+]];
  // CHECK:      TEXP([[VIEW]], l);
  pto.texp ins(%l : !long) outs(%s : !short)
  // CHECK-NEXT: TEXPANDS(s, k);
  pto.texpands ins(%k : f32) outs(%s : !short)
  // CHECK-NEXT: VecF32_257x16384_Dyn x_view(
  // CHECK:      TMULS(x_view, x, k);
  pto.tmuls ins(%x, %k : !longest, f32) outs(%x : !longest)
  return
}

!ramp = !pto.tile_buf<vec, 1x48xi32>
!spare = !pto.tile_buf<vec, 1x192xf32>

// CHECK-LABEL: void ramps(
func.func @ramps(%d: !ramp, %t: !spare, %s: i32) {
  // CHECK-NEXT: #if defined(__CPU_SIM)
  // CHECK-NEXT: TCI<VecI32_1x48, int32_t, 0>(d, s);
  // CHECK-NEXT: #else
  // CHECK-NEXT: TCI<VecI32_1x48, VecF32_1x192, int32_t, 0>(d, s, t);
  // CHECK-NEXT: set_mask_norm();
  // CHECK-NEXT: set_vector_mask(-1, -1);
  // CHECK-NEXT: #endif
  pto.tci ins(%s, %t : i32, !spare) outs(%d : !ramp)
  // CHECK-NEXT: set_flag(PIPE_V, PIPE_S, EVENT_ID0);
  // CHECK-NEXT: wait_flag(PIPE_V, PIPE_S, EVENT_ID0);
  // CHECK-NEXT: TCI<VecI32_1x48, int32_t, 1>(d, s);
  // CHECK-NEXT: set_flag(PIPE_S, PIPE_V, EVENT_ID0);
  pto.tci ins(%s, %t : i32, !spare) outs(%d : !ramp) {descending = true}
  return
}

!halves = !pto.tile_buf<vec, 8x32xf16>
!any = !pto.tile_buf<vec, 8x32xf16, valid=?x?>
!bytes = !pto.tile_buf<vec, 8x32xi8>
!bits = !pto.tile_buf<vec, 8x32xui8, valid=8x4>
!sums = !pto.tile_buf<vec, 16x1xf16, valid=8x1, blayout=col_major>

// CHECK-LABEL: void calls_that_compile(
func.func @calls_that_compile(%h: !halves, %any: !any, %b: !bytes, %m: !bits, %sums: !sums) {
  // CHECK:      #if defined(__CPU_SIM)
  // CHECK-NEXT: TCVT(b, h, RoundMode::
  // CHECK-NEXT: #else
  // CHECK-NEXT: TCVT(b, h, scratch, RoundMode::
  pto.tcvt ins(%h : !halves) outs(%b : !bytes)
  // CHECK:      #if defined(__CPU_SIM)
  // CHECK-NEXT: VecF16_16x32_Dyn h_view(
  // CHECK:      TROWSUM(sums, h_view,
  // CHECK-NEXT: #else
  // CHECK-NEXT: TROWSUM(sums, h,
  pto.trowsum ins(%h : !halves) outs(%sums : !sums)
  // CHECK:      VecF16_8x32 any_view;
  // CHECK:      TSEL(h, m, any_view, h,
  pto.tsel ins(%m, %any, %h : !bits, !any, !halves) outs(%h : !halves)
  // CHECK-NEXT: #if defined(__CPU_SIM)
  // CHECK-NEXT: TPARTADD(h, any, h);
  // CHECK-NEXT: #else
  // CHECK-NEXT: TADD(h, any, h);
  pto.tadd ins(%any, %h : !any, !halves) outs(%h : !halves)
  return
}

!square = !pto.tile_buf<vec, 8x8xf32, valid=?x?>
!indices = !pto.tile_buf<vec, 8x8xi32, valid=?x?>

// CHECK-LABEL: void an_index_for_each_element(
// CHECK:      MSCATTER<pto::Coalesce::Elem>(
// CHECK:      dcci(
func.func @an_index_for_each_element(%x: !square, %i: !indices, %table: !pto.partition_tensor_view<64xf32>) {
  pto.mscatter ins(%x, %i : !square, !indices) outs(%table : !pto.partition_tensor_view<64xf32>)
  return
}

// CHECK-LABEL: void prints(
func.func @prints(%n: index, %w: i32, %h: f16) {
  // CHECK-NEXT: cce::printf("%d", (int32_t)n);
  pto.print ins("%d", %n : index)
  // CHECK-NEXT: cce::printf("%ld", (int64_t)w);
  pto.print ins("%ld", %w : i32)
  // CHECK-NEXT: cce::printf("%g", (float)h);
  pto.print ins("%g", %h : f16)
  return
}

// -----

!wide = !pto.tile_buf<vec, 8x64xf32, valid=8x16>
!t = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!bytes = !pto.tile_buf<vec, 8x32xi8>
!indices = !pto.tile_buf<vec, 8x16xi32>
module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: void on_a5(
  func.func @on_a5(%w: !wide, %t: !t, %c: !column, %b: !bytes, %i: !indices) {
    // CHECK-NEXT: VecF32_8x16_Dyn t_view(
    // CHECK:      TROWEXPANDADD(t_view, w, c);
    pto.trowexpandadd ins(%w, %c : !wide, !column) outs(%t : !t)
    // CHECK-NEXT: TNOT(b, b);
    // CHECK-NEXT: TADDS(b, b, (int8_t)1);
    pto.tneg ins(%b : !bytes) outs(%b : !bytes)
    // CHECK:      TGATHER(t, w, i, scratch);
    pto.tgather ins(%w, %i : !wide, !indices) outs(%t : !t)
    return
  }
}
// EXAMPLE: pto-materialize-implicit-tmp
