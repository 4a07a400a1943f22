// RUN: ptopy compile %s --enable-insert-sync --verify-sync --emit-vpto | filecheck %s

// A helper is inlined into its threads, and nothing of them is synchronised or given to the Cube core.
// CHECK:       pto.kernel_kind<vector>
// CHECK:       func.func @kernel
// CHECK:         pto.store_vfsimt_info
// CHECK-NEXT:    call @kernel_simt_0(
// CHECK-LABEL: func.func private @kernel_simt_0
// CHECK-NEXT:    pto.get_tid_x
// CHECK-NEXT:    pto.stg
// CHECK-NEXT:    return
// CHECK:       pto.kernel_kind<cube>
// CHECK-NOT:   simt
module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  func.func private @number(%g: !pto.ptr<i32, gm>) attributes {pto.ptodsl.subkernel_helper = "simt"} {
    %t = pto.get_tid_x : i32
    pto.stg %t, %g[%t] : !pto.ptr<i32, gm>, i32, i32
    return
  }

  func.func private @unused() attributes {pto.simt_entry} {
    return
  }

  func.func @kernel(%g: !pto.ptr<i32, gm>) attributes {pto.entry} {
    pto.section.simt<<<32, 1, 1>>> {
      func.call @number(%g) : (!pto.ptr<i32, gm>) -> ()
    }
    pto.section.cube {
      pto.barrier <PIPE_M>
    }
    return
  }
}
