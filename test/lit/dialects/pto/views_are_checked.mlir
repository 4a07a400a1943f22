// RUN: DIAGNOSTICS

func.func @axis_outside(%view: !pto.tensor_view<?x?xf32>) {
  %c2 = arith.constant 2 : index
  // expected-error @+1 {{expects dim_index to be from 0 to 1, got 2}}
  %extent = pto.get_tensor_view_dim %view, %c2 : !pto.tensor_view<?x?xf32> -> index
  return
}

// -----

func.func @too_few_strides(%p: !pto.ptr<f32>, %n: index) {
  // expected-error @+1 {{expects 2 strides}}
  %view = pto.make_tensor_view %p, shape = [%n, %n], strides = [%n] : !pto.tensor_view<?x?xf32>
  return
}

// -----

func.func @two_layouts(%p: !pto.ptr<f32>, %n: index) {
  // expected-error @+1 {{nd as an attribute, and dn in its type}}
  %view = pto.make_tensor_view %p, shape = [%n], strides = [%n] {layout = #pto.layout<nd>} : !pto.tensor_view<?xf32, #pto.layout<dn>>
  return
}

// -----

func.func @size_against_type(%view: !pto.tensor_view<?xf32>) {
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{expects size 8 on axis 0 to match the result type, which has 16}}
  %part = pto.partition_view %view, offsets = [%c8], sizes = [%c8] : !pto.tensor_view<?xf32> -> !pto.partition_tensor_view<16xf32>
  return
}
