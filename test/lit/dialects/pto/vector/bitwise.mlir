// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!i16 = !pto.tile_buf<vec, 8x16xi16>
func.func @on_a3(%a: !i16, %b: !i16, %d: !i16, %t: !i16, %s_i16: i16) {
  // CHECK: pto.tand ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TAND(d, a, b);
  pto.tand ins(%a, %b : !i16, !i16) outs(%d : !i16)
  // CHECK: pto.tnot ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TNOT(d, a);
  pto.tnot ins(%a : !i16) outs(%d : !i16)
  // CHECK: pto.txor ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TXOR(d, a, b, t);
  pto.txor ins(%a, %b, %t : !i16, !i16, !i16) outs(%d : !i16)
  // CHECK: pto.txors ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TXORS(d, a, s_i16, t);
  pto.txors ins(%a, %s_i16, %t : !i16, i16, !i16) outs(%d : !i16)
  // CHECK: pto.tshrs ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TSHRS(a, a, s_i16);
  pto.tshrs ins(%a, %s_i16 : !i16, i16) outs(%a : !i16)
  return
}
