// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @on_a3(%a: !f32, %s_f32: f32) {
  // CHECK: pto.tprint ins({{.*}}){{$}}
  // CPP: TPRINT(a);
  pto.tprint ins(%a : !f32)
  // CHECK: pto.tprint ins({{.*}}) {printFormat = #pto<print_format width10_precision6>}{{$}}
  // CPP: TPRINT<PrintFormat::Width10_Precision6>(a);
  pto.tprint ins(%a : !f32) {printFormat = #pto<print_format width10_precision6>}
  // CHECK: pto.tadds ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TADDS
  pto.tadds ins(%a, %s_f32 : !f32, f32) outs(%a : !f32)
  // CHECK: pto.print ins("x=\22%+8.3f\22\0A", %arg1 : f32)
  // CPP: cce::printf("x=\042%+8.3f\042\n", s_f32);
  pto.print ins("x=\22%+8.3f\22\0A", %s_f32 : f32)
  // CHECK: pto.trap
  // CPP: trap();
  pto.trap
  return
}
