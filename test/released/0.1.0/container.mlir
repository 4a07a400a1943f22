module {
  module attributes {pto.backend = "emitc"} {
    func.func private @clear(!pto.ptr<i32>)
    func.func @start(%p: !pto.ptr<i32>) attributes {pto.entry} {
      call @clear(%p) : (!pto.ptr<i32>) -> ()
      return
    }
  }
  module attributes {pto.backend = "emitc"} {
    func.func @clear(%p: !pto.ptr<i32>) attributes {pto.visibility = "external"} {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      pto.store_scalar %zero, %p[%c0] : !pto.ptr<i32>, i32
      return
    }
  }
}
