// RUN: ptopy-opt %s --mlir-print-debuginfo | filecheck %s

func.func @f(%x: i32) {
  // CHECK: arith.addi {{.*}} loc("model.py":3:4)
  %a = arith.addi %x, %x : i32 loc("model.py":3:4)
  // CHECK-NEXT: loc("model.py":5:6)
  %b = arith.addi %a, %x : i32 loc("model.py":5:6)
  // CHECK-NEXT: loc("{{.*}}locations_are_kept.mlir":9:8)
  %c = arith.addi %b, %x : i32
  // CHECK-NEXT: loc("late"("model.py":7:8))
  %d = arith.addi %c, %x : i32 loc(#late)
  // CHECK-NEXT: loc(fused<"why">["a", "b"])
  %e = arith.addi %d, %x : i32 loc(fused<"why">["a", "b"])
  return
}
#place = loc("model.py":7:8)
#late = loc("late"(#place))
