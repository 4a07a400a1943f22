// RUN: ptopy check %s 2>&1 | filecheck %s
// RUN: ptopy compile %s --pto-level=level3 --enable-insert-sync --verify-sync 2>&1 | filecheck %s --check-prefix=LOWERED

!wide = !pto.tile_buf<vec, 2x32xf32>
!half = !pto.tile_buf<vec, 2x16xf32>
!window = !pto.partition_tensor_view<2x16xf32>

// A guessed offset keeps a window inside its parent, and out of the tile behind.
func.func @window(%col: index, %to: !window, %from: !window) {
  %c0 = arith.constant 0 : index
  %at0 = arith.constant 0 : i64
  %at256 = arith.constant 256 : i64
  %parent = pto.alloc_tile addr = %at0 : !wide
  %behind = pto.alloc_tile addr = %at256 : !half
  %zero = arith.constant 0.0 : f32
  pto.texpands ins(%zero : f32) outs(%parent : !wide)
  pto.barrier <PIPE_ALL>
  %part = pto.subview %parent[%c0, %col] sizes [2, 16] : !wide -> !half
  pto.tstore ins(%part : !half) outs(%to : !window)
  pto.tload ins(%from : !window) outs(%behind : !half)
  pto.barrier <PIPE_ALL>
  return
}

// Each core finds its own place in a table, which guesses fill with neighbouring numbers.
func.func @scatter(%places: !pto.ptr<i64>, %out: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %at0 = arith.constant 0 : i64
  pto.section.cube {
    pto.barrier <PIPE_M>
  }
  pto.section.vector {
    %lane = pto.get_subblock_idx
    %index = arith.index_cast %lane : i64 to index
    %place = pto.load_scalar %places[%index] : !pto.ptr<i64> -> i64
    %skip = arith.index_cast %place : i64 to index
    %start = pto.addptr %out, %skip : !pto.ptr<f32> -> !pto.ptr<f32>
    %all = pto.make_tensor_view %start, shape = [%c2, %c16], strides = [%c16, %c1] : !pto.tensor_view<?x?xf32>
    %to = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c2, %c16] : !pto.tensor_view<?x?xf32> -> !window
    %x = pto.alloc_tile addr = %at0 : !half
    %zero = arith.constant 0.0 : f32
    pto.texpands ins(%zero : f32) outs(%x : !half)
    pto.barrier <PIPE_ALL>
    pto.tstore ins(%x : !half) outs(%to : !window)
    pto.barrier <PIPE_ALL>
  }
  return
}

// CHECK: remark: 'pto.tstore' op writes {{.*}}, if the offsets that they load from memory are that close
// CHECK: 0 errors, 0 warnings

// LOWERED-NOT: {{error|warning}}:
// LOWERED: TSTORE
