// RUN: DIAGNOSTICS --pto-arch=a5

func.func @no_threads() {
  // expected-error @below {{must run on threads}}
  %t = pto.get_tid_x : i32
  return
}

// -----

func.func private @called_without_threads() attributes {pto.ptodsl.subkernel_helper = "simt"} {
  // expected-error @below {{must run on threads}}
  pto.syncthreads
  return
}
func.func @kernel() {
  // expected-note @below {{this call has none}}
  func.call @called_without_threads() : () -> ()
  return
}

// -----

func.func private @flag() attributes {pto.simt_entry} {
  // expected-error @below {{cannot run on threads}}
  pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
  return
}

// -----

func.func private @barrier_of_one_pipe() attributes {pto.simt_entry} {
  // expected-error @below {{cannot run on threads}}
  pto.barrier <PIPE_V>
  return
}

// -----

func.func @tile_op(%x: !pto.tile_buf<vec, 8x8xf32>) {
  pto.section.simt<<<32, 1, 1>>> {
  // expected-error @below {{cannot run on threads}}
  pto.tabs ins(%x : !pto.tile_buf<vec, 8x8xf32>) outs(%x : !pto.tile_buf<vec, 8x8xf32>)
  }
  return
}

// -----

func.func private @launch_from_threads(%t: i32) attributes {pto.simt_entry} {
  // expected-error @below {{cannot run on threads}}
  pto.store_vfsimt_info %t, %t, %t : i32, i32, i32
  return
}

// -----

func.func private @entry_from_threads() attributes {pto.simt_entry} {
  // expected-error @below {{which would launch more}}
  func.call @entry_from_threads() : () -> ()
  return
}

// -----

func.func private @elsewhere()
func.func private @no_body() attributes {pto.simt_entry} {
  // expected-error @below {{which has no body here}}
  func.call @elsewhere() : () -> ()
  return
}

// -----

func.func @stack_of_the_core() {
  %own = pto.declare_local_array -> !pto.local_array<2xi32>
  %i = arith.constant 0 : index
  // expected-error @below {{cannot hand !pto.local_array<2xi32> to threads}}
  pto.section.simt<<<32, 1, 1>>> {
  %x = pto.local_array_get %own[%i] : !pto.local_array<2xi32> -> i32
  }
  return
}

// -----

func.func @too_many() {
  %n = arith.constant 64 : i32
  // expected-error @below {{got 64 x 64 x 64}}
  pto.store_vfsimt_info %n, %n, %n : i32, i32, i32
  return
}

// -----

// expected-error @below {{to be an i32 from 1 to 2048}}
func.func private @limit() attributes {pto.simt_entry, pto.simt_max_threads = 4096 : i32} {
  return
}

// -----

// expected-error @below {{which needs pto.simt_entry}}
func.func private @limit_alone() attributes {pto.simt_max_threads = 32 : i32} {
  return
}

// -----

// expected-error @below {{the host cannot call it}}
func.func private @kernel() attributes {pto.simt_entry, pto.entry} {
  return
}

// -----

// expected-error @below {{must have a body}}
func.func private @declared() attributes {pto.simt_entry}
