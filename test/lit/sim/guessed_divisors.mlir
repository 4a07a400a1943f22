// RUN: not ptopy check %s 2>&1 | filecheck %s

// CHECK-NOT: error: 'arith.
func.func private @share(%total: i64, %parts: i64) -> i64 {
  %each = arith.divsi %total, %parts : i64
  return %each : i64
}

// The checker finds a word with both fields set, and so reaches the fault behind the divisions.
func.func @fields_of_words(%a: i64, %b: i64) {
  %c40 = arith.constant 40 : i64
  %c4096 = arith.constant 4096 : i64
  %high = arith.shrsi %a, %c40 : i64
  %pages = arith.divsi %b, %c4096 : i64
  %x = call @share(%b, %high) : (i64, i64) -> i64
  %y = call @share(%a, %pages) : (i64, i64) -> i64
  // CHECK: error: 'pto.wait_flag' op hangs
  pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
  return
}

func.func @constant_zero(%a: i64) {
  %c0 = arith.constant 0 : i64
  // CHECK: error: 'arith.remsi' op divides by zero
  %x = arith.remsi %a, %c0 : i64
  return
}

func.func @no_guess_will_do(%a: i64) {
  %key = arith.constant 7919 : i64
  %wanted = arith.constant 977781768 : i64
  %hash = arith.muli %a, %key : i64
  %fits = arith.cmpi eq, %hash, %wanted : i64
  %one = arith.extui %fits : i1 to i64
  // CHECK: warning: 'arith.divui' op divides by zero on every input that was tried, so the code after it is unchecked
  %x = arith.divui %a, %one : i64
  return
}
// CHECK: 2 errors, 1 warning
