// RUN: ptopy-opt %s --pto-arch=a5 --no-sync -p pto-lower -t cpp 2>&1 | filecheck %s

// CHECK: warning: 'func.func' op is linked by the name 'for', but C++ has to call it 'for_'
// CHECK: using [[EMPTY:VecF32_8x8.*]] = Tile<TileType::Vec, float, 8, 8, BLayout::RowMajor, -1, 8,
// CHECK: #if defined(__CPU_SIM) && !defined(get_buf)
!acc = !pto.tile_buf<acc, 16x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!mat = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
!row = !pto.tile_buf<left, 1x256xf16, blayout=col_major, slayout=row_major>
!right = !pto.tile_buf<right, 256x32xf16, slayout=col_major>
func.func @for(%a: !row, %b: !right, %c: !acc, %m: !mat) attributes {pto.entry} {
  // CHECK: // before
  // CHECK-NEXT: TGEMV<pto::AccPhase::Final>(c, a, b);
  // CHECK-NEXT: TMOV<STPhase::Final>(m, c);
  emitc.verbatim "// before"
  pto.tgemv ins(%a, %b : !row, !right) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tmov ins(%c : !acc) outs(%m : !mat) {stPhase = #pto<st_phase final>}
  return
}

// CHECK: [[EMPTY]] empty(0);
!empty = !pto.tile_buf<vec, 8x8xf32, valid=0x8>
func.func @idle() {
  %empty = pto.alloc_tile : !empty
  pto.get_buf[#pto.pipe_event_type<TVEC>, 0, 0]
  pto.tabs ins(%empty : !empty) outs(%empty : !empty)
  return
}
