"""The threads of an A5 Vector core."""

WARP = 32  # consecutive threads, which are the lanes of a vote, a shuffle or a reduction
MOST_THREADS = 2048
DEFAULT_MAX_THREADS = 1024  # of an entry that states no limit
KEPT_SLOTS = 123  # words that a thread can keep from one launch to the next
