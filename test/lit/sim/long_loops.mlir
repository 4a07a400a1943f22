// RUN: ptopy check %s --function counts_in_a_carried_value 2>&1 | filecheck %s --check-prefix=CLEAN
// RUN: not ptopy check %s --function sets_in_one_middle_trip 2>&1 | filecheck %s --check-prefix=UNSURE
// RUN: not ptopy check %s --function counts_one_too_many 2>&1 | filecheck %s --check-prefix=WRONG

// These loops are too long to run whole, even once.

func.func private @relay(%trips: index, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %goal = arith.muli %count, %c3 : index
  %end = scf.for %i = %c0 to %trips step %c1 iter_args(%done = %c0) -> index {
    %started = arith.cmpi sgt, %done, %c0 : index
    scf.if %started {
      pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
    }
    %next = arith.addi %done, %c3 : index
    %more = arith.cmpi slt, %next, %goal : index
    scf.if %more {
      pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
    }
    scf.yield %next : index
  }
  return
}

// CLEAN: 0 errors, 0 warnings
func.func @counts_in_a_carried_value() {
  %n = arith.constant 90000001 : index
  call @relay(%n, %n) : (index, index) -> ()
  return
}

// WRONG: error: 'pto.set_flag' op leaves {{.*}} set at exit
func.func @counts_one_too_many() {
  %n = arith.constant 90000001 : index
  %m = arith.constant 90000002 : index
  call @relay(%n, %m) : (index, index) -> ()
  return
}

// UNSURE: warning: 'pto.wait_flag' op hangs{{.*}}, unless the trips of a long loop that were left out prevent it
// UNSURE: 0 errors, 2 warnings {{.*}}; the check is incomplete
func.func @sets_in_one_middle_trip() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 45000000 : index
  %n = arith.constant 90000000 : index
  scf.for %i = %c0 to %n step %c1 {
    %now = arith.cmpi eq, %i, %half : index
    scf.if %now {
      pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
    }
  }
  pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
  return
}
