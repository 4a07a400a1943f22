// RUN: ptopy-opt %s --split-input-file -p pto-infer-layout --verify-diagnostics

func.func @transposed(%p: !pto.ptr<f32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{the strides [1, 8] are not nd}}
  %view = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c1, %c8] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?xf32>
  return
}

// -----

func.func @not_fractals(%p: !pto.ptr<f32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{an nz view ends in extents [16, 8]}}
  %view = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c8, %c1] {layout = #pto.layout<nz>} : !pto.tensor_view<?x?xf32>
  return
}

// -----

func.func @cut_fractal(%p: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c8], strides = [%c8, %c1] {layout = #pto.layout<nz>} : !pto.tensor_view<?x?xf32>
  // expected-error @+1 {{cannot cut an nz view inside a fractal}}
  %half = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c8, %c8] : !pto.tensor_view<?x?xf32>
  return
}

// -----

func.func @conflict(%p: !pto.ptr<f32>, %which: i1) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %rows = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %columns = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c1, %c8] : !pto.tensor_view<?x?xf32>
  // expected-error @+1 {{one view stands for both nd and dn views}}
  %either = arith.select %which, %rows, %columns : !pto.tensor_view<?x?xf32>
  return
}

// -----

func.func @every_other_element(%p: !pto.ptr<f32>, %tile: !pto.tile_buf<vec, 1x8xf32>) {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %view = pto.make_tensor_view %p, shape = [%c8], strides = [%c2] : !pto.tensor_view<?xf32>
  %part = pto.partition_view %view, offsets = [%c2], sizes = [%c8] : !pto.tensor_view<?xf32>
  // expected-warning @+1 {{inner stride is 2, but the NPU copies adjacent elements}}
  pto.tload ins(%part : !pto.partition_tensor_view<8xf32>) outs(%tile : !pto.tile_buf<vec, 1x8xf32>)
  return
}
