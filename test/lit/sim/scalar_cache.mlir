// RUN: ptopy check %s 2>&1 | filecheck %s

!row = !pto.tile_buf<vec, 1x8xi32>
!window = !pto.partition_tensor_view<1x8xi32>

// A tile fills the first half of a line that a scalar store to the second half has already fetched.
func.func @patch_then_fill(%line: !window, %word: i32) {
  %c12 = arith.constant 12 : index
  %p = builtin.unrealized_conversion_cast %line : !window to !pto.ptr<i32>
  %x = pto.alloc_tile : !row
  // CHECK: warning: 'pto.store_scalar' op may undo a store to bytes 0 to 32 of %line
  // CHECK: note: 'pto.tstore' op writes them
  pto.store_scalar %word, %p[%c12] : !pto.ptr<i32>, i32
  pto.tstore ins(%x : !row) outs(%line : !window)
  pto.barrier <PIPE_ALL>
  return
}

func.func @patch_flush_then_fill(%line: !window, %word: i32) {
  %c12 = arith.constant 12 : index
  %p = builtin.unrealized_conversion_cast %line : !window to !pto.ptr<i32>
  %x = pto.alloc_tile : !row
  pto.store_scalar %word, %p[%c12] : !pto.ptr<i32>, i32
  pto.cmo.cacheinvalid %line single_cache_line : !window
  pto.tstore ins(%x : !row) outs(%line : !window)
  pto.barrier <PIPE_ALL>
  return
}

func.func private @patch(%p: !pto.ptr<i32>, %word: i32) {
  %c12 = arith.constant 12 : index
  pto.store_scalar %word, %p[%c12] : !pto.ptr<i32>, i32
  return
}

// A function that stores a scalar flushes the cache as it returns.
func.func @patch_in_a_callee_then_fill(%line: !window, %word: i32) {
  %p = builtin.unrealized_conversion_cast %line : !window to !pto.ptr<i32>
  %x = pto.alloc_tile : !row
  call @patch(%p, %word) : (!pto.ptr<i32>, i32) -> ()
  pto.tstore ins(%x : !row) outs(%line : !window)
  pto.barrier <PIPE_ALL>
  return
}

func.func @load_again(%line: !window) {
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %p = builtin.unrealized_conversion_cast %line : !window to !pto.ptr<i32>
  %x = pto.alloc_tile : !row
  %before = pto.load_scalar %p[%c12] : !pto.ptr<i32> -> i32
  pto.tstore ins(%x : !row) outs(%line : !window)
  pto.barrier <PIPE_ALL>
  %untouched = pto.load_scalar %p[%c12] : !pto.ptr<i32> -> i32
  // CHECK: warning: 'pto.load_scalar' op may read old contents in bytes 4 to 8 of %line
  %stale = pto.load_scalar %p[%c1] : !pto.ptr<i32> -> i32
  pto.cmo.cacheinvalid all #pto.address_space<gm>
  %fresh = pto.load_scalar %p[%c1] : !pto.ptr<i32> -> i32
  return
}

func.func @tile_load_of_a_cached_store(%line: !window, %word: i32) {
  %c1 = arith.constant 1 : index
  %p = builtin.unrealized_conversion_cast %line : !window to !pto.ptr<i32>
  %x = pto.alloc_tile : !row
  pto.store_scalar %word, %p[%c1] : !pto.ptr<i32>, i32
  pto.barrier <PIPE_ALL>
  // CHECK: warning: 'pto.tload' op may read old contents in bytes 4 to 8 of %line, since a store to them may still be in a scalar cache
  pto.tload ins(%line : !window) outs(%x : !row)
  return
}

// One block is launched, but a kernel that asks for its block is meant for more.
func.func @half_a_line_each(%sums: !pto.ptr<i64>, %first: i64) {
  %c4 = arith.constant 4 : i64
  %block = pto.get_block_idx
  %skip = arith.muli %block, %c4 : i64
  %word = arith.addi %skip, %first : i64
  %at = arith.index_cast %word : i64 to index
  // CHECK: warning: 'pto.store_scalar' op may undo a store to bytes {{.*}} of %sums, since the scalar cache of block{{.}}.vector writes back whole lines of 64 bytes
  pto.store_scalar %block, %sums[%at] : !pto.ptr<i64>, i64
  return
}

// Only a small guess of the stride would put two blocks in one line.
func.func @a_given_stride_each(%sums: !pto.ptr<i64>, %stride: i64) {
  %block = pto.get_block_idx
  %word = arith.muli %block, %stride : i64
  %at = arith.index_cast %word : i64 to index
  pto.store_scalar %block, %sums[%at] : !pto.ptr<i64>, i64
  return
}

// Two blocks would store to the same words, so this one is launched alone.
func.func @from_the_block_on(%sums: !pto.ptr<i64>) {
  %c1 = arith.constant 1 : i64
  %c5 = arith.constant 5 : i64
  %block = pto.get_block_idx
  scf.for %word = %block to %c5 step %c1 : i64 {
    %at = arith.index_cast %word : i64 to index
    pto.store_scalar %word, %sums[%at] : !pto.ptr<i64>, i64
  }
  return
}

// Four more are for the tiles that are stored without being filled.
// CHECK: 0 errors, 8 warnings
