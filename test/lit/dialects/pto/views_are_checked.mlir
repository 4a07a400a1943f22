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

// -----

func.func @past_the_end(%view: !pto.tensor_view<20xf32>) {
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{expects a window within the extent 20 of axis 0, got 16 from 8}}
  %part = pto.partition_view %view, offsets = [%c8], sizes = [%c16] : !pto.tensor_view<20xf32>
  return
}

// -----

func.func @regrouped_to_fewer_elements(%view: !pto.tensor_view<?x?xf32>) {
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{expects a result of 64 elements, got 8}}
  %part = pto.partition_view %view, offsets = [%c8, %c8], sizes = [%c8, %c8] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<8xf32>
  return
}

// -----

func.func @regrouped_across_rows(%view: !pto.tensor_view<?x?xf32>) {
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{expects a result that keeps the last axis}}
  %part = pto.partition_view %view, offsets = [%c8, %c8], sizes = [%c8, %c8] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<64xf32>
  return
}

// -----

func.func @regrouped_and_asked(%view: !pto.tensor_view<?x?xf32>, %n: index) {
  // expected-error @+1 {{expects a result with the 2 axes of its source for 'pto.get_tensor_view_dim'}}
  %part = pto.partition_view %view, offsets = [%n, %n], sizes = [%n, %n] : !pto.tensor_view<?x?xf32> -> !pto.partition_tensor_view<?xf32>
  %extent = pto.get_tensor_view_dim %part, %n : !pto.partition_tensor_view<?xf32> -> index
  return
}
