"""Where the fields lie in the words that A5's copies, fills, sorts, counters and threads take.

Those of products and of stores from the accumulator are in `cube.py`.
"""

from ptopy.target.cube import Word

# Between GM and a local memory, in bytes. GM's stride is the low one in both directions (a5/TStore.hpp).
GLOBAL_COPY = Word(
    sid=(0, 4),
    count=(4, 21),
    length=(25, 21),
    left_pad=(46, 6),
    right_pad=(52, 6),
    has_pad=(58, 1),
    cache=(60, 4),
)
STRIDES = Word(gm_stride=(0, 40), local_stride=(40, 24))
LOOP_SIZE = Word(inner=(0, 21), outer=(21, 21))

# Between local memories, in blocks
VEC_COPY = Word(count=(0, 16), length=(16, 16), src_gap=(32, 16), dst_gap=(48, 16))
BURSTS = Word(sid=(0, 4), converts=(3, 1), count=(4, 12), length=(16, 16), src_gap=(32, 16), dst_gap=(48, 16))

BOXING_ROWS = Word(sid=(0, 4), src_stride=(4, 40), cache=(44, 4), rows=(48, 16))
BOXING_COLS = Word(cols=(0, 21), src_outer_stride=(21, 40), small_boxes=(61, 1))
BOX_WINDOW = Word(m_start=(0, 16), k_start=(16, 16), m_step=(32, 8), k_step=(40, 8))
BOX_STRIDES = Word(src_stride=(0, 16), dst_stride=(16, 16))
FILL = Word(count=(0, 15), length=(16, 15), gap=(32, 15))
BIASED_RESULT = Word(dst=(0, 32), bias=(32, 32))  # two addresses in one pointer

BIT_SORT = Word(repeats=(56, 8))
MERGED_LISTS = Word(src0=(0, 16), src1=(16, 16), src2=(32, 16), src3=(48, 16))
RECORD_BYTES = 8  # the unit of the addresses of those lists

CROSS_CORE = Word(count=(0, 4), mode=(4, 2), event_id=(8, 4))

THREAD_COUNTS = Word(x=(0, 16), y=(16, 16), z=(32, 16))
SHUFFLE = Word(control=(0, 5), limit=(8, 5), group_mask=(16, 5))

# Single bits of the control register
NO_SATURATION, KEEPS_NAN, N_DIRECTION = 48, 50, 51
OVERRIDES_SAT = 60
