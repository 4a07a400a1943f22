"""The units that instructions count in, and the largest counts that they take."""

BLOCK_BYTES = 32  # the unit of alignment and of strides in local memory, and a line of a box
BOX_LINES = 16
CACHE_LINE_BYTES = 64  # of the scalar unit's cache of GM

REPEAT_BYTES = 256  # what one step of a Vector instruction covers
MOST_REPEATS = 255  # of one instruction on A2/A3, and also the most blocks from one repeat to the next
# The static f32 shapes whose rows the A2/A3 library reduces with code of their own.
REDUCED_BY_BLOCKS = ((64, 128), (32, 256), (16, 512), (8, 1024))

MOST_PRODUCT_EXTENT = 4095  # of M, K and N
MOST_ACC_COLUMNS = 4095  # of a store from acc

# Of a copy from or to GM on A2/A3.
MOST_COPY_LINES = 4095
MOST_BOXED_LINES = 16384
MOST_BOXED_PITCH = 65535  # in elements

# From these sizes on, a result has begun to land before the next instruction on its pipe reads it.
CHAIN_BOXES = 10  # of an accumulator
CHAIN_REPEATS = 16  # of the Vector unit on A2/A3


def ceil_div(count: int, unit: int) -> int:
    return -(-count // unit)


def round_up(count: int, unit: int) -> int:
    return ceil_div(count, unit) * unit
