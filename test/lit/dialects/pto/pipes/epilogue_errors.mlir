// RUN: DIAGNOSTICS

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    // expected-error @+1 {{expects nosplit = true}}
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = false,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = false,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects dir_mask = 1 with 'acc_push_epilogue', got 2}}
  pto.aic_initialize_pipe {id = 0, dir_mask = 2, slot_size = 1024, nosplit = true,
      acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (v2c_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{needs A5 for quant = qs322bf16_pre_vec}}
  pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
      acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = qs322bf16_pre_vec, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'c2v_consumer_buf' to come from pto.reserve_buffer}}
  pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
      acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expected relu to be no_relu or normal_relu}}
  pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true, acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = pwl>} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    // expected-error @+1 {{expects the other end to have the same}}
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = normal_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    // expected-error @+1 {{but it has none}}
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects at least one pop}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects all its pops to have the same tile type}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    %u = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xbf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects si8 or ui8 elements for quant = req8_scalar, got i8}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xi8>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 2048, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = no_convert, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects i32 elements for quant = no_convert, got f32}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 2048, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = no_convert, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf32>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2dn, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects blayout=col_major, slayout=none_box for layout = nz2dn}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2dn, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 512, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    // expected-error @+1 {{expects slot_size to hold the popped tile, 1024 bytes}}
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = f32_f16, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    // expected-error @+1 {{expects f32 elements for quant = f32_f16, got i32}}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = f32_f16, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    pto.set_quant_scalar(%scale : f32) {id = 0}
    // expected-error @+1 {{expects split = 0}}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 1}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32, %go: i1) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    pto.set_quant_scalar(%scale : f32) {id = 0}
    scf.if %go {
    // expected-error @+1 {{expects a preceding pto.set_quant_scalar with id = 0 in the same block}}
      pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    }
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!scales = !pto.tile_buf<scaling, 1x32xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%scales: !scales) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    // expected-error @+1 {{to use its kind of scale, but it has quant = deqf16_scalar}}
    pto.set_quant_vector(%scales : !scales) {id = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %scale: f32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    // expected-error @+1 {{expects 'id' = 3 to match an initialize_pipe op}}
    pto.set_quant_scalar(%scale : f32) {id = 3}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %slots : i32)
    %t = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}

// -----

!scales = !pto.tile_buf<scaling, 1x32xf16>
func.func @f(%scales: !scales) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects the element type of scaling_tile to be i64 or ui64 on A2/A3, got f16}}
  pto.set_quant_vector(%scales : !scales) {id = 0}
  return
}
