// Both back ends in one kernel. A C++ entry gives each block 8 rows of scores. A vpto child takes their
// softmax in tile ops, and its SIMT helper then picks the probability of each row's label.
//
//   ptopy compile examples/softmax_and_pick.mlir --enable-insert-sync --out-dir build

!floats = !pto.ptr<f32, gm>
!labels = !pto.ptr<i32, gm>
!ub = !pto.ptr<f32, ub>
!rows = !pto.tile_buf<vec, 8x96xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!matrix = !pto.tensor_view<?x?xf32>
!window = !pto.partition_tensor_view<8x96xf32>

module attributes {pto.target_arch = "a5"} {
  module @launcher attributes {pto.backend = "emitc", pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func private @softmax_of_rows(!floats, !labels, !floats, !floats)

    func.func @softmax_and_pick(%scores: !floats, %labels: !labels, %probabilities: !floats, %picked: !floats)
        attributes {pto.entry} {
      %c8 = arith.constant 8 : index
      %c96 = arith.constant 96 : index
      %number = pto.get_block_idx
      %block = arith.index_cast %number : i64 to index
      %row = arith.muli %block, %c8 : index
      %first = arith.muli %row, %c96 : index
      %in = pto.addptr %scores, %first : !floats -> !floats
      %wanted = pto.addptr %labels, %row : !labels -> !labels
      %out = pto.addptr %probabilities, %first : !floats -> !floats
      %found = pto.addptr %picked, %row : !floats -> !floats
      func.call @softmax_of_rows(%in, %wanted, %out, %found) : (!floats, !labels, !floats, !floats) -> ()
      return
    }
  }

  module @rows attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<vector>} {
    // One thread for each row. A label outside the row counts as its last column.
    func.func private @pick(%rows: !ub, %labels: !labels, %picked: !floats) attributes {pto.simt_entry} {
      %last = arith.constant 95 : i32
      %width = arith.constant 96 : index
      %thread = pto.get_tid_x : i32
      %row = arith.index_cast %thread : i32 to index
      %given = pto.load %labels[%row] : !labels -> i32
      %label = arith.minui %given, %last : i32
      %col = arith.index_cast %label : i32 to index
      %start = arith.muli %row, %width : index
      %at = arith.addi %start, %col : index
      %probability = pto.load %rows[%at] : !ub -> f32
      pto.store %probability, %picked[%row] : !floats, f32
      return
    }

    func.func @softmax_of_rows(%scores: !floats, %labels: !labels, %probabilities: !floats, %picked: !floats)
        attributes {pto.visibility = "external"} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c96 = arith.constant 96 : index
      %in = pto.make_tensor_view %scores, shape = [%c8, %c96], strides = [%c96, %c1] : !matrix
      %out = pto.make_tensor_view %probabilities, shape = [%c8, %c96], strides = [%c96, %c1] : !matrix
      %source = pto.partition_view %in, offsets = [%c0, %c0], sizes = [%c8, %c96] : !matrix -> !window
      %target = pto.partition_view %out, offsets = [%c0, %c0], sizes = [%c8, %c96] : !matrix -> !window

      %x = pto.alloc_tile : !rows
      %largest = pto.alloc_tile : !column
      %total = pto.alloc_tile : !column
      pto.tload ins(%source : !window) outs(%x : !rows)
      pto.trowmax ins(%x : !rows) outs(%largest : !column)
      pto.trowexpandexpdif ins(%x, %largest : !rows, !column) outs(%x : !rows)
      pto.trowsum ins(%x : !rows) outs(%total : !column)
      pto.trowexpanddiv ins(%x, %total : !rows, !column) outs(%x : !rows)
      pto.tstore ins(%x : !rows) outs(%target : !window)

      %one = arith.constant 1 : i32
      %threads = arith.constant 8 : i32
      %first = pto.tile_buf_addr %x : !rows -> !ub
      pto.simt_launch @pick<<<%threads, %one, %one>>>(%first, %labels, %picked) : (!ub, !labels, !floats) -> ()
      return
    }
  }
}
