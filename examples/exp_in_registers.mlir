// y = exp(x) for 100 f32, in micro-ops alone. It has no flags: compile it with --enable-insert-sync.

!lanes = !pto.vreg<64xf32>
!mask = !pto.mask<b32>
!gm = !pto.ptr<f32, gm>
!ub = !pto.ptr<f32, ub>

module attributes {pto.backend = "vpto", pto.target_arch = "a5"} {
  func.func @exp_in_registers(%x: !gm, %y: !gm) attributes {pto.entry} {
    %zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    %bytes = arith.constant 400 : i64
    %buffer = pto.castptr %zero : i64 -> !ub
    pto.mte_gm_ub %x, %buffer, %zero, %bytes nburst(%one, %zero, %zero) : !gm, !ub, i64, i64, i64, i64, i64

    %start = arith.constant 0 : index
    %end = arith.constant 100 : index
    %step = arith.constant 64 : index
    %count = arith.constant 100 : i32
    pto.vecscope {
      %none = scf.for %at = %start to %end step %step iter_args(%left = %count) -> (i32) {
        %active, %rest = pto.plt_b32 %left : i32 -> !mask, i32
        %in = pto.vlds %buffer[%at] : !ub -> !lanes
        %out = pto.vexp %in, %active : !lanes, !mask -> !lanes
        pto.vsts %out, %buffer[%at], %active : !lanes, !ub, !mask
        scf.yield %rest : i32
      }
    }

    pto.mte_ub_gm %buffer, %y, %bytes nburst(%one, %zero, %zero) : !ub, !gm, i64, i64, i64, i64
    return
  }
}
