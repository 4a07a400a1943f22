"""Which module defines each name, so that a compile imports only what it meets."""

from xdsl.ir import Attribute, Operation


def _by_name(families: dict[str, str], folder: str = "pto") -> dict[str, str]:
    return {
        f"pto.{name}": f"{folder}.{module}" for module, names in families.items() for name in names.split()
    }


OP_MODULES = _by_name(
    {
        # Memory and addresses
        "tiles": "alloc_tile declare_tile tassign tile_buf_addr set_validshape get_validshape"
        " tile_valid_rows tile_valid_cols",
        "multi_tiles": "alloc_multi_tile multi_tile_get",
        "tile_views": "subview treshape bitcast",
        "views": "make_tensor_view partition_view",
        "view_queries": "get_tensor_view_dim get_tensor_view_stride",
        "pointers": "addptr load_scalar store_scalar load store",
        "pointer_casts": "castptr inttoptr ptrtoint",
        "arrays": "declare_local_array local_array_get local_array_set "
        "declare_eventid_array eventid_array_get eventid_array_set",
        "structs": "declare_struct struct_get struct_set",
        #
        # Copies
        "transfers": "tload tstore tprefetch",
        "moves": "tmov textract",
        "insert": "tinsert",
        #
        # Cube
        "matmul": "tmatmul tmatmul.acc",
        "matmul_variants": "tmatmul.bias tgemv tgemv.acc tgemv.bias",
        "matmul_mx": "tmatmul.mx tmatmul.mx.acc tmatmul.mx.bias tgemv.mx tgemv.mx.acc tgemv.mx.bias"
        " tget_scale_addr",
        "quantization": "tquant tdequant",
        "quantization_mx": "tquant.mx",
        #
        # Elementwise
        "vector.elementwise": "tadd tsub tmul tdiv tmax tmin tabs tneg texp tlog tsqrt trecip trsqrt "
        "tadds tsubs tmuls tdivs tmaxs tmins",
        "vector.convert": "tcvt",
        "vector.fills": "texpands tfillpad tci",
        "vector.rearrange": "tconcat tconcatidx ttrans",
        "vector.interleave": "tinterleave tdeinterleave",
        "vector.elements": "tgetval tsetval",
        "vector.bitwise": "tand tor txor tnot tshl tshr tands tors txors tshls tshrs",
        "vector.compound": "trelu tlrelu tprelu taxpy taddrelu taddc tsubc taddsc tsubsc",
        "vector.powers": "tpow tpows trem trems tfmod tfmods",
        "vector.partial": "tpartadd tpartmul tpartmax tpartmin tpartargmax tpartargmin",
        "vector.masks": "tcmp tcmps tsel tsels",
        "vector.patterns": "ttri trandom",
        "vector.debug": "tprint print trap",
        #
        # Reductions and broadcasts
        "vector.reductions": "trowsum trowprod trowmax trowmin tcolsum tcolprod tcolmax tcolmin",
        "vector.arg_reductions": "trowargmax trowargmin tcolargmax tcolargmin",
        "vector.broadcasts": " ".join(
            f"t{axis}expand{operation}"
            for axis in ("row", "col")
            for operation in ("", "add", "sub", "mul", "div", "max", "min", "expdif")
        ),
        #
        # Gathers, sorts and quantization
        "gather": "tgather",
        "scatter": "tscatter tgatherb",
        "table_transfers": "mgather mscatter",
        "sorts": "tsort32 tmrgsort",
        "histogram": "thistogram",
        #
        # Communication
        "comm": "comm.tput comm.tget comm.tnotify comm.twait comm.ttest",
        "collectives": "comm.tbroadcast comm.tscatter comm.tgather comm.treduce",
        "comm_async": "comm.build_async_session comm.tput_async comm.tget_async comm.wait_async_event "
        "comm.test_async_event make_prefetch_async_context get_prefetch_async_session tprefetch_async",
        #
        # Pipes between cores
        "pipes": "initialize_l2l_pipe initialize_l2g2l_pipe talloc tpush tpop tfree declare_global",
        "frontend_pipes": "aic_initialize_pipe aiv_initialize_pipe talloc_to_aic talloc_to_aiv "
        "tpush_to_aic tpush_to_aiv tpop_from_aic tpop_from_aiv tfree_from_aic tfree_from_aiv",
        "reservations": "reserve_buffer import_reserved_buffer",
        "push_epilogue": "set_quant_scalar set_quant_vector",
        #
        # Synchronization and structure
        "flags": "set_flag wait_flag set_flag_dyn wait_flag_dyn barrier",
        "events": "record_event wait_event barrier_sync tsync",
        "locks": "get_buf rls_buf get_buf_dyn rls_buf_dyn",
        "cross_core": "set_ffts sync.set sync.wait set_cross_block wait_cross_block "
        "set_intra_block wait_intra_block",
        "syncall": "syncall",
        "fences": "cmo.cacheinvalid fence.barrier_all",
        "sections": "section.cube section.vector",
        "regions": "fusion_region yield",
        "trace": "trace_marker trace_record",
        "launch": "get_block_idx get_block_num get_subblock_idx get_subblock_num",
    }
)

OP_MODULES |= _by_name({"memref_bridge": "pointer_cast bind_tile", "negation": "negi"})
OP_MODULES["emitc.verbatim"] = "pto.verbatim"

# The micro-ops of the VPTO backend
OP_MODULES |= _by_name(
    {
        "scope": "vecscope mem_bar",
        "memory": "vlds vldsx2 vsts vstsx2 vsldb vsstb",
        "unaligned": "vldas vldus uvld init_align vstus vstur pstu vstas vstar sprclr sprsti sprsts",
        "gathers": "vgather2 vgather2_bc vgatherb vscatter",
        "mask_memory": "plds pldi psts psti",
        "masks": "pset_b8 pset_b16 pset_b32 pge_b8 pge_b16 pge_b32 plt_b8 plt_b16 plt_b32 "
        "pltm_b8 pltm_b16 pltm_b32 pand por pxor pnot psel pbitcast",
        "mask_rearrange": "ppack punpack pintlv_b8 pintlv_b16 pintlv_b32 pdintlv_b8 pdintlv_b16 pdintlv_b32",
        "fills": "vbr vdup vci",
        "arithmetic": "vabs vneg vexp vln vsqrt vrelu vnot vadd vsub vmul vdiv vmax vmin vprelu vand vor "
        "vxor vshl vshr vadds vmuls vmaxs vmins vlrelu vshls vshrs vmula vmadd vaxpy",
        "carries": "vaddc vsubc vaddcs vsubcs vmull",
        "selection": "vcmp vcmps vsel vselr vselrv2",
        "reductions": "vcadd vcmax vcmin vcgadd vcgmax vcgmin vcpadd vcbmax vcbmin dhistv2 chistv2",
        "conversions": "vcvt vtrc vmulscvt vexpdif vbitcast",
        "rearrange": "vpack vsunpack vzunpack vintlv vdintlv vintlvv2 vdintlvv2 vsqz vusqz vmov",
        "sorts": "vbitsort vmrgsort4 get_vms4_sr vtranspose",
        "raw_copies": "copy_gm_to_ubuf copy_ubuf_to_gm copy_ubuf_to_ubuf set_mov_pad_val "
        "set_loop_size_outtoub set_loop1_stride_outtoub set_loop2_stride_outtoub "
        "set_loop_size_ubtoout set_loop1_stride_ubtoout set_loop2_stride_ubtoout",
        "scalar": "ld_dev st_dev dcci dsb get_l2_cache_offset",
        "logical": "vmi.create_mask",
        "copies": "mte_gm_ub mte_ub_gm mte_ub_ub",
        "control": "get_ctrl set_ctrl sbitset0 sbitset1 "
        + " ".join(f"set_atomic_{mode}" for mode in "none f32 f16 bf16 s32 s16 s8 add max min".split()),
    },
    "vpto",
)

OP_MODULES |= _by_name(
    {
        "loads": "mte_gm_l1 copy_gm_to_cbuf mte_gm_l1_frac copy_gm_to_cbuf_multi_nd2nz "
        "copy_gm_to_cbuf_multi_dn2nz raw_fill_l1 create_cbuf_matrix",
        "bursts": "mte_ub_l1 copy_ubuf_to_cbuf mte_l1_ub copy_cbuf_to_ubuf mte_l1_bt copy_cbuf_to_bt "
        "mte_l1_fb copy_cbuf_to_fbuf",
        "factors": "mte_l1_l0a mte_l1_l0b mte_l1_l0a_mx mte_l1_l0b_mx load_cbuf_to_ca load_cbuf_to_cb "
        "load_cbuf_to_ca_s4 load_cbuf_to_cb_s4 load_cbuf_to_ca_mx load_cbuf_to_cb_mx",
        "products": "mad mad_acc mad_bias mad_mx mad_mx_acc mad_mx_bias "
        "mad_raw mad_bias_raw mad_mx_raw mad_mx_bias_raw",
        "stores": "mte_l0c_l1 mte_l0c_gm mte_l0c_ub copy_matrix_cc_to_cbuf copy_matrix_cc_to_gm "
        "copy_matrix_cc_to_ub",
        "registers": "set_loop1_stride_outtol1 set_loop2_stride_outtol1 set_loop_size_outtol1 "
        "set_mte2_nz_para set_loop3_para set_channel_para set_fpc set_quant_pre set_relu_alpha "
        "set_fix_clip_relu",
    },
    "vpto.cube",
)

OP_MODULES |= _by_name(
    {
        "launch": "section.simt simt_launch store_vfsimt_info",
        "queries": " ".join(
            f"get_{what}_{axis}" for what in ("tid", "block_dim", "grid_dim", "block_idx") for axis in "xyz"
        )
        + " get_veccoreid get_laneid get_clock32 get_clock64 "
        + " ".join(f"get_lanemask_{relation}" for relation in ("eq", "le", "lt", "ge", "gt")),
        "warps": "vote_all vote_any vote_uni vote_ballot shuffle_idx shuffle_up shuffle_down shuffle_bfly "
        "redux_add redux_max redux_min",
        "memory": "ldg stg",
        "atomics": " ".join(f"atomic_{update}" for update in "exch add sub min max and or xor cas".split()),
        "maths": "sqrt exp log sin cos ceil floor rint round fmin fmax pow fma prmt mulhi mul_i32toi64",
        "convert": "convert",
        "sync": "syncthreads threadfence threadfence_block keep resume",
    },
    "vpto.simt",
)

# What `vpto.simt.llvm` adds to the standard ops, and their types
LLVM_OPS = {
    f"llvm.{name}"
    for name in "alloca getelementptr load store inttoptr ptrtoint bitcast insertelement extractelement "
    "mlir.undef mlir.poison mlir.constant".split()
}
LLVM_TYPES = ("llvm.ptr", "llvm.array")

TYPE_MODULES = _by_name(
    {
        "tile_type": "tile_buf",
        "arrays": "local_array eventid_array",
        "structs": "struct",
        "comm_async": "async_session async_event prefetch_async_context",
        "multi_tiles": "multi_tile_buf",
        "types": "ptr tensor_view partition_tensor_view pipe",
        "element_types": "f8E8M0 hif8 f4E1M2x2 f4E2M1x2 hif8x2 bf16x2",
    }
)
TYPE_MODULES |= _by_name({"types": "vreg mask align", "logical": "vmi.mask"}, "vpto")

# Enums are not listed: see `pto.enums`.
ATTRIBUTE_MODULES = _by_name(
    {
        "epilogue": "acc_push_epilogue",
    }
)

# What plugins add: see `extensions.py`.
ADDED_OPS: dict[str, type[Operation]] = {}
ADDED_ATTRIBUTES: dict[str, type[Attribute]] = {}
