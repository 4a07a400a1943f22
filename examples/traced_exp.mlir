// out = exp(x), 16 rows of 256 at a time, with trace markers around each stage.
//
//   ptopy run examples/traced_exp.mlir rows=128 --trace modelled.json
//   ptopy compile examples/traced_exp.mlir --enable-insert-sync --emit-trace

!tile = !pto.tile_buf<vec, 16x256xf32>
!whole = !pto.tensor_view<?x256xf32>
!part = !pto.partition_tensor_view<16x256xf32>

func.func @traced_exp(%x: !pto.ptr<f32>, %out: !pto.ptr<f32>, %rows: index) attributes {pto.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c256 = arith.constant 256 : index
  %x_all = pto.make_tensor_view %x, shape = [%rows, %c256], strides = [%c256, %c1] : !whole
  %out_all = pto.make_tensor_view %out, shape = [%rows, %c256], strides = [%c256, %c1] : !whole
  %loaded = pto.alloc_tile : !tile
  %result = pto.alloc_tile : !tile

  scf.for %row = %c0 to %rows step %c16 {
    %from = pto.partition_view %x_all, offsets = [%row, %c0], sizes = [%c16, %c256] : !whole -> !part
    %to = pto.partition_view %out_all, offsets = [%row, %c0], sizes = [%c16, %c256] : !whole -> !part

    pto.trace_marker begin "load" payload(%row : index) {lane = "in"}
    pto.tload ins(%from : !part) outs(%loaded : !tile)
    pto.trace_marker end "load" {lane = "in"}

    pto.trace_marker begin "exp and store" {lane = "out", follows = ["load"]}
    pto.texp ins(%loaded : !tile) outs(%result : !tile)
    pto.tstore ins(%result : !tile) outs(%to : !part)
    pto.trace_marker end "exp and store" {lane = "out"}
  }
  pto.trace_marker instant "done" {drain = true}
  return
}
