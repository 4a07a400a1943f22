// RUN: ptopy compile %s | filecheck %s

!flat = memref<?xf32, #pto.address_space<gm>>
!grid = memref<64x32xf32, strided<[32, 1], offset: 8>, #pto.address_space<gm>>
!part = memref<8x16xf32, strided<[32, 1], offset: ?>, #pto.address_space<gm>>
!local = memref<8x16xf32, #pto.address_space<vec>>

// CHECK: extern "C" AICORE void consume(__ubuf__ float*);
func.func private @consume(!local)

// CHECK: void load_rows(__gm__ float* in, int64_t row)
func.func @load_rows(%in: !flat, %row: index) {
  // CHECK: grid = in + 8;
  %grid = memref.reinterpret_cast %in to offset: [8], sizes: [64, 32], strides: [32, 1] : !flat to !grid
  // CHECK: part = grid + row * 32 + 16;
  %part = memref.subview %grid[%row, 16] [8, 16] [1, 1] : !grid to !part
  // CHECK: VecF32_8x16 buffer;
  %buffer = memref.alloc() : !local
  // CHECK: pto::Shape<1, 1, 1, 8, 16>, pto::Stride<256, 256, 256, 32, 1>
  // CHECK: TLOAD(buffer,
  pto.tload ins(%part : !part) outs(%buffer : !local)
  // CHECK: consume(
  call @consume(%buffer) : (!local) -> ()
  return
}

// CHECK: void move_element(
func.func @move_element(%table: !grid, %row: index, %col: index) {
  %buffer = memref.alloc() : !local
  // CHECK: float first = {{.*}}[row * 32 + col];
  %first = memref.load %table[%row, %col] : !grid
  // CHECK: buffer.SetValue(col * 16 + row, first);
  memref.store %first, %buffer[%col, %row] : !local
  // CHECK: float second = buffer.GetValue(row * 16 + col);
  %second = memref.load %buffer[%row, %col] : !local
  // CHECK: [col * 32 + row] = second;
  // CHECK: dcci(
  memref.store %second, %table[%col, %row] : !grid
  return
}
