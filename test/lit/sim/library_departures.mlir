// RUN: ptopy check %s --pto-arch a3 2>&1 | filecheck %s --check-prefixes=CHECK,A3
// RUN: ptopy check %s --pto-arch a5 2>&1 | filecheck %s --check-prefixes=CHECK,A5

!nz = !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>
!wide = !pto.tensor_view<?x?xf16>

func.func @rows_far_apart(%p: !pto.ptr<f16>, %m: !nz) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %far = arith.constant 70000 : index
  %all = pto.make_tensor_view %p, shape = [%c32, %far], strides = [%far, %c1] : !wide
  %part = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c32, %c32] : !wide -> !pto.partition_tensor_view<32x32xf16>
  // A3: warning: 'pto.tload' op has lines 70000 elements apart, but the library can count only 65535
  pto.tload ins(%part : !pto.partition_tensor_view<32x32xf16>) outs(%m : !nz)
  return
}

func.func @many_rows(%from: !pto.partition_tensor_view<4096x16xf16>, %x: !pto.tile_buf<vec, 4096x16xf16>) {
  // A3: warning: 'pto.tload' op moves 4096 lines, but the library can count only 4095
  pto.tload ins(%from : !pto.partition_tensor_view<4096x16xf16>) outs(%x : !pto.tile_buf<vec, 4096x16xf16>)
  return
}

!column = !pto.tile_buf<vec, 16x1xf16, blayout=col_major>
func.func @strided_column(%p: !pto.ptr<f16>, %x: !column) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %all = pto.make_tensor_view %p, shape = [%c16, %c16], strides = [%c16, %c1] : !wide
  %part = pto.partition_view %all, offsets = [%c0, %c1], sizes = [%c16, %c1] : !wide -> !pto.partition_tensor_view<16x1xf16>
  // CHECK: warning: 'pto.tstore' op needs the elements of a line side by side, but its view has them 16 apart
  pto.tstore ins(%x : !column) outs(%part : !pto.partition_tensor_view<16x1xf16>)
  pto.barrier <PIPE_ALL>
  return
}

!open = !pto.tile_buf<vec, 8x16xf16, valid=?x?>
!window = !pto.partition_tensor_view<8x16xf16>
func.func @less_valid_than_the_view(%to: !window, %from: !window) {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %short = pto.alloc_tile valid_row = %c4 valid_col = %c16 : !open
  %narrow = pto.alloc_tile valid_row = %c8 valid_col = %c4 : !open
  // CHECK: warning: 'pto.tstore' op stores 8x16 elements on the NPU, though 4x16 are valid
  // CHECK: warning: 'pto.tstore' op reads bytes of %short that hold nothing yet
  pto.tstore ins(%short : !open) outs(%to : !window)
  // A3: warning: 'pto.tload' op has 4 valid elements in a line of 16, so the library misplaces later lines
  pto.tload ins(%from : !window) outs(%narrow : !open)
  pto.barrier <PIPE_ALL>
  return
}

!bytes = !pto.tile_buf<vec, 4x128xi8>
!few = !pto.tile_buf<vec, 4x32xi8, valid=?x?>
func.func @odd_window(%x: !bytes) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %odd = pto.alloc_tile valid_row = %c4 valid_col = %c7 : !few
  %even = pto.alloc_tile valid_row = %c4 valid_col = %c4 : !few
  %col = arith.addi %c0, %c7 : index
  // A3: warning: 'pto.textract' op copies rows of an odd number of bytes
  pto.textract ins(%x, %c0, %c0 : !bytes, index, index) outs(%odd : !few)
  // A3: warning: 'pto.textract' op starts at byte 7 of a row
  pto.textract ins(%x, %c0, %col : !bytes, index, index) outs(%even : !few)
  return
}

// A3: 0 errors, 8 warnings
// A5: 0 errors, 3 warnings
