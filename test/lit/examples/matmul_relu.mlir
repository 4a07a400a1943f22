// RUN: ptopy compile %examples/matmul_relu.mlir --enable-insert-sync 2>&1 | filecheck %s

// Both ends build the same FIFO, and each step waits for the pipe that feeds it.
// CHECK-NOT:   warning
// CHECK-LABEL: static AICORE void multiply(
// CHECK:       #if defined(__DAV_CUBE__)
// CHECK:       TPipe<0, Direction::DIR_C2V, 8192, 2, 2, false> fifo(ring, [[SLOTS:[0-9]+]], 0);
// CHECK:       for (
// CHECK:       TMATMUL(product, lhs, rhs);
// CHECK:       wait_flag(PIPE_M, PIPE_FIX,
// CHECK:       TPUSH<{{.*}}TILE_UP_DOWN>(fifo, product);
// CHECK-LABEL: static AICORE void activate(
// CHECK:       #if defined(__DAV_VEC__)
// CHECK:       TPipe<0, Direction::DIR_C2V, 8192, 2, 2, false> fifo(ring, [[SLOTS]], 0);
// CHECK:       for (
// CHECK:       TPOP<{{.*}}TILE_UP_DOWN>(fifo, rows);
// CHECK:       wait_flag(PIPE_MTE2, PIPE_V,
// CHECK:       TRELU(result, rows);
// CHECK:       wait_flag(PIPE_V, PIPE_MTE3,
// CHECK:       TSTORE(block, result);
// CHECK-LABEL: extern "C" __global__ AICORE void matmul_relu(
