"""Which bytes hold which data, and how to give that data other bytes. Each file builds on those above it.

shapes     how much of a tile an op surely writes, and may read
runs       those parts as bytes, and bytes as bits
handles    the allocation behind each tile, and its valid shape
body       a function as steps, each with a use of every tile that it touches
webs       the uses that pass data to each other, and so move together
outline    when each op runs, which gives lifetimes
placement  addresses for blocks of bytes, on plain data
rewriting  points the tiles of webs at other bytes
layout     joins webs into bundles, gives them slots, places them and rewrites the IR
"""
