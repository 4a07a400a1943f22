"""`--optimize`: passes that let a core's pipes, and the two kinds of core, work at the same time.

    scf.for %i ... {                       scf.for %i ... {
      %t = pto.alloc_tile addr = %c0         %t = pto.alloc_tile addr = %slot    // (%i mod 2) * 4096
      pto.tload ins(%x) outs(%t)             pto.tload ins(%x) outs(%t)          // overlaps the last store
      pto.tstore ins(%t) outs(%y)            pto.tstore ins(%t) outs(%y)
    }                                      }

They run between the planner and auto-sync, so every tile has an address and no flag is in the way.
`storage/` finds which accesses pass data to each other, whatever their addresses, and gives those new
bytes. Each pass proposes changes, and `trial.py` keeps one only if `timing.py` finds it faster.
"""
