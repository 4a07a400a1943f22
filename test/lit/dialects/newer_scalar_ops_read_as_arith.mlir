// RUN: ROUNDTRIP

func.func @scalars(%i: i32, %f: f32, %c: i1) {
  // CHECK: arith.constant 4 : index
  %four = pto.constant 4 : index
  // CHECK-NEXT: arith.addi %arg0, %arg0 : i32
  %0 = pto.addi %i, %i overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.divsi
  %1 = pto.divi %i, %i signed : i32
  // CHECK-NEXT: arith.divui
  %2 = pto.floordiv %i, %i unsigned : i32
  // CHECK-NEXT: arith.shrui
  %3 = pto.shr %i, %i unsigned : i32
  // CHECK-NEXT: arith.cmpi ule,
  %4 = pto.cmpi le %i, %i unsigned : i32
  // CHECK-NEXT: arith.cmpi ne,
  %5 = pto.cmpi ne %i, %i signed : i32
  // CHECK-NEXT: arith.cmpf one,
  %6 = pto.cmpf ne %f, %f : f32
  // CHECK-NEXT: arith.maxnumf
  %7 = pto.maxf %f, %f fastmath<nnan> : f32
  // CHECK-NEXT: arith.truncf %arg1 : f32 to f16
  %8 = pto.ftof %f : f32 -> f16
  // CHECK-NEXT: arith.extf %8 : f16 to f32
  %9 = pto.ftof %8 : f16 -> f32
  // CHECK-NEXT: arith.index_castui %arg0 : i32 to index
  %10 = pto.index_cast %i unsigned : i32 -> index
  // CHECK-NEXT: arith.select %arg2, %arg0, %0 : i32
  %11 = pto.select %c, %i, %0 : i32
  // CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
  %12:2 = pto.addui_extended %i, %i : i32, i1
  // CHECK-NEXT: %low, %high = arith.mulsi_extended
  %13:2 = pto.mul_extended %i, %i signed : i32
  // CHECK-NEXT: math.absi
  %14 = pto.absi %i signed : i32
  // CHECK-NEXT: pto.negi
  %15 = pto.negi %i : i32
  // CHECK-NEXT: arith.bitcast %arg1 : f32 to i32
  %16 = pto.bitcast %f : f32 -> i32
  return
}
