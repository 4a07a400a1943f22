// RUN: ptopy-opt %s -p pto-lower -t cpp --verify-diagnostics

// expected-error @+1 {{uses the type !pto.multi_tile_buf<!pto.tile_buf<vec, 16x16xf16>, count=2>, which has no C++ form}}
func.func @f(%slots: !pto.multi_tile_buf<vec, 16x16xf16, count=2>) {
  return
}
