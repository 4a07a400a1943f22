"""The name and the operands of the intrinsics of each family."""

import re

import pytest
from llvm_kernels import calls_of, function_of, lowered, run_tool

from ptopy import CompileError
from ptopy.backend.llvm.lowering import has_lowering
from ptopy.backend.llvm.spelling import naming_for
from ptopy.dialects.context import op_class
from ptopy.dialects.registry import OP_MODULES

# A line, the calls that it makes in the release naming, and the name in the beta naming if that differs
REGISTERS = """
pto.vexp %f, %m32 : $f, $m32 -> $f | vexp.x.v64f32(f, m32) | vexp.v64f32.x
pto.vsub %f, %g, %m32 : $f, $f, $m32 -> $f | vsub.s.x.v64f32(f, g, m32) | vsub.v64f32.x
pto.vmax %u, %u, %m32 : $u, $u, $m32 -> $u | vmax.u.x.v64i32(u, u, m32) | vmax.v64u32.x
pto.vprelu %f, %g, %m32 : $f, $f, $m32 -> $f | vprelu.x.v64f32(f, g, m32) | vprelu.v64f32.x
pto.vxor %i, %i, %m32 : $i, $i, $m32 -> $i | vxor.x.v64i32(i, i, m32) | vxor.v64s32.x
pto.vor %e, %e, %m8 : $e, $e, $m8 -> $e | vor.x.v256fp8e4m3(e, e, m8)
pto.vand %hif, %hif, %m8 : $hif, $hif, $m8 -> $hif | vand.x.v256i8(_, _, m8) | vand.v256u8.x
pto.vshrs %i, %short, %m32 : $i, i16, $m32 -> $i | vshrs.s.x.v64i32(i, short, m32) | vshrs.v64s32.x
pto.vmula %f, %g, %g, %m32 : $f, $f, $f, $m32 -> $f | vmula.s.m.v64f32(f, g, g, m32) | vmula.v64f32.m
pto.vaxpy %f, %g, %x, %m32 : $f, $f, f32, $m32 -> $f | vaxpy.m.v64f32(g, f, x, m32) | vaxpy.v64f32.m
pto.vcadd %s, %m16 : $s, $m16 -> $i | vcadd.s.x.v64i32.v128i16(s, m16) | vcadd.v128s16.x
pto.vcpadd %f, %m32 : $f, $m32 -> $f | vcpadd.x.v64f32(f, m32) | vcpadd.v64f32.x
pto.vsubc %u, %u, %m32 : $u, $u, $m32 -> $u, $m32 | vsubc.v64u32(u, u, m32)
pto.chistv2 %us, %ub, %m8, %word : $us, $ub, $m8, i32 -> $us | chistv2.m(us, ub, m8, word)
pto.vcmp %u, %u, %m32, "le" : $u, $u, $m32 -> $m32 | vcmp.le.u.z.v64i32(u, u, m32) | vcmp.le.u32.z
pto.vcmps %f, %x, %m32, "ne" : $f, f32, $m32 -> $m32 | vcmps.ne.s.z.v64f32(f, x, m32) | vcmps.ne.f32.z
pto.vselr %f, %i : $f, $i -> $f | vselr.v64f32(_, i) | vselr.v64u32
pto.vdup %f, %m32 {position = "HIGHEST"} : $f, $m32 -> $f | vdupm.z.v64f32(f, m32, 1) | vdupm.v64f32.z
pto.vbr %word : i32 -> $i | vbr.v64i32(word) | vbr.s32.v300
pto.vci %x {order = "DESC"} : f32 -> $f | vci.v64f32(x, 1) | vci.v64f32.f32
pto.vzunpack %us, %k1 : $us -> $u | vzunpack.v64i32(us, 1) | vzunpack.u162u32
pto.vpack %i, "HIGHER" : $i -> $us | vpack.x.v64i32(i, 1) | vpack.s322u16.x
pto.vsqz %f, %m32 : $f, $m32 -> $f | vsqz.x.v64f32(f, m32, 0) | vsqz.v64f32.x.v300
pto.vdintlvv2 %i, %i, "HIGHER" : $i, $i -> $i | vdintlv.v64i32(i, i) | vdintlv.v64s32
pto.vtrc %f, %m32, "F" : $f, $m32 -> $f | vtrc.f32.x(f, 2, m32)
pto.vexpdif %h, %h, %m16, "ODD" : $h, $h, $m16 -> $f | vexpdif.interleave.v128f16(h, h, m16, 1)
  | vexpdif.v128f16f32
pto.vcvt %f, %m32 {rnd = "Z", sat = "SAT", part = "P3"} : $f, $m32 -> $e
  | vcvtff.f322f8e4m3.x(f, m32, 4, 1, 3)
pto.vcvt %f, %m32 {rnd = "C", sat = "SAT"} : $f, $m32 -> $i | vcvtfi.f322s32.x(f, m32, 3, 1)
pto.vcvt %bf, %m16 {rnd = "C", sat = "SAT"} : $bf, $m16 -> $h | vcvtff.bf162f16.x(bf, m16, 1, 3)
pto.vcvt %h, %m16 {rnd = "F", part = "ODD"} : $h, $m16 -> $i | vcvtfi.f162s32.x(h, m16, 2, 1)
pto.vcvt %i, %m32 {rnd = "A"} : $i, $m32 -> $f | vcvtif.s322f32.x(i, m32, 1)
pto.vcvt %l, %m32 {part = "ODD"} : $l, $m32 -> $i | vcvtii.s642s32.x(l, m32, 0, 1)
pto.vcvt %four, %m8 {part = "P2"} : $four, $m8 -> $bf | vcvtff2.f4e2m1x22bf16.x(four, m8, 2)
pto.psel %m8, %m8, %m8 : $m8, $m8, $m8 -> $m8 | psel(m8, m8, m8)
pto.ppack %m32, "HIGHER" : $m32 -> $m16 | ppack.z(m32, 1)
pto.pltm_b16 %short, %word : i16, i32 -> $m16 | pltm.b16.v300(short, word)
"""
MEMORY = """
%r = pto.vlds %pf[%k8] {dist = "BRC_B32"} : $pf -> $f | vldsx1.v64f32(pf, 32, 3, 0)
%r = pto.vlds %pf[%k] : $pf -> $f | vldsx1.v64f32(_, 0, 0, 0)
%r = pto.vlds %pf[%k536870912] : $pf -> $f | vldsx1.v64f32(_, 0, 0, 0)
%r:2 = pto.vlds %pf[%k] : $pf -> $f, $pf | vldsx1.post.v64f32(pf, 0, 0, 1)
%r = pto.vlds %phif[%k0] : $phif -> $hif | vldsx1.v256s8(phif, 0, 0, 0) | vldsx1.v256hif8
%r:2 = pto.vldsx2 %pf[%k0], "DINTLV_B32" : $pf, index -> $f, $f | vldsx2.v64f32(pf, 0, 19, 0)
pto.vsts %h, %ph[%k16], %m16 : $h, $ph, $m16 | vstsx1.v128f16(h, ph, 32, 1, 0, m16)
%r = pto.pset_b32 "PAT_ALL" : $m32; pto.vsts %f, %pf[%k1], %r {dist = "1PT_B32"} : $f, $pf, $m32
  | vstsx1.v64f32(f, pf, 4, 5, 0, undef)
%r = pto.pge_b8 "PAT_VL16" : $m8; pto.psti %r, %pub[%k3], "PK" : $m8, $pub, index
  | pge.b8(6, 0) psti.b8(_, pub, 3, 1, 0)
%r = pto.pset_b8 "PAT_VL5" : $m8; pto.psts %r, %pf[%k32], "NORM" : $m8, $pf, index
  | plt.b8.v300(5) psts.b8(_, pf, 32, 0, 0)
%a = arith.constant 2 : i16; %d = arith.constant 3 : i16; pto.vsstb %f, %pf, %a, %d, %m32
  : $f, $pf, i16, i16, $m32 | vsstb.v64f32(f, pf, 0x20003, 0, m32)
%r = pto.vgather2 %pub, %us, %m16 : $pub, $us, $m16 -> $us | vgather2.v300.v256u8(pub, _, m16)
%r = pto.vgatherb %pf, %u, %m32 : $pf, $u, $m32 -> $f | vgatherb.v310.v64f32(pf, u, m32)
pto.vscatter %i, %pi, %u, %m32 : $i, $pi, $u, $m32 | vscatter.v64s32.v300(i, pi, u, m32)
%r:3 = pto.vldus %pf, %align, %k3 : $pf, $align, index -> $f, $align, $pf | vldus.post.v64f32(pf, align, 12)
%r = pto.vstur %align, %f, %pf, "POST_UPDATE" : $align, $f, $pf -> $align;
  %t = pto.vstur %r, %h, %ph, "NO_POST_UPDATE" : $align, $h, $ph -> $align
  | vstur(f, pf, align, 1, 0) vstur(_, ph, _, 0, 0)
pto.vbitsort %pf, %pf, %pu, %k3 : $pf, $pf, $pu, index | VBS32.V300.f32(pf, pf, pu, 0x300000000000000)
pto.mte_gm_ub %gm, %ph, %c5, %c64 nburst(%c3, %c128, %c96) pad(%half, %c1, %c2)
  : $gm, $ph, i64, i64, i64, i64, i64, pad f16, i64, i64
  | SET.MOV.PAD.VAL(_) MOV.OUT.TO.UB.ALIGN.V2.f16.DV(ph, gm, 0x5420400080000030, 0x600000000080)
pto.mte_ub_gm %ph, %gm, %c64 nburst(%c3, %c96, %c128) loop(%c2, %c512, %c1024) loop(%c7, %c2048, %c4096)
  : $ph, $gm, i64, i64, i64, i64, loop i64, i64, i64, loop i64, i64, i64
  | SET.LOOP2.STRIDE.UBTOOUT(0x2000000000400) SET.LOOP1.STRIDE.UBTOOUT(0x8000000001000)
  SET.LOOP.SIZE.UBTOOUT(0x400007) MOV.UB.TO.OUT.ALIGN.V2.DV(gm, ph, 0x80000030, 0x600000000080)
  SET.LOOP.SIZE.UBTOOUT(0x200001)
pto.mte_ub_ub %pf, %pf, %c2 nburst(%c1, %c3, %c4) : $pf, $pf, i64, i64, i64, i64
  | MOV.UB.TO.UB.v310(pf, pf, 0x4000300020001)
pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID3>]; pto.barrier <PIPE_V>; pto.barrier <PIPE_ALL>
  | SET.FLAG.IMM(4, 1, 3) BARRIER(6)
pto.sync.set <PIPE_MTE3>, 5; pto.wait_intra_block <PIPE_V>, %k
  | SET.CROSS.CORE(5, 0x521) WAIT.INTRA.BLOCK.mode(1, k)
pto.dcci %pf "ENTIRE_DATA_CACHE", "CACHELINE_OUT" : $pf; pto.dsb "UB" | DCCI.DST.UB(pf, 1, 2) DSB(2)
pto.mem_bar "VST_VLD" | mem.bar.vst.vld()
%r = pto.shuffle_up %x, %word {width = 8 : i32} : f32, i32 -> f32 | shfl.up.f32(x, _)
%r = pto.redux_max %word unsigned : i32 -> i32 | redux.max.u32(word)
%r = pto.fma %pair, %pair, %pair : $pair, $pair, $pair -> $pair | ffma.f16x2.rrr(pair, pair, pair)
%r = pto.convert %x round(f) sat unsigned : f32 -> i32 | fp32.to.u32(x, 2, 1)
%r = pto.atomic_min %gmi, %word l2cache(nmred) unsigned : $gmi, i32 -> i32 | atom.MIN.G.u32(gmi, word, 3)
%r = pto.ldg %gm[%k0] l1cache(uncache) l2cache(idsfv) : $gm -> f16 | ldg.uncache.s16(gm, 7)
"""
CUBE = """
pto.mte_gm_l1_frac %gm, %l1, nd2nz, shape(%c16, %c8), src_layout(%c64), dst_group(%c1, %c2, %c3, %c4),
  ctrl(%c0, %bit) : $gm, $l1, nd2nz, shape i64, i64, src_layout(i64),
  dst_group i64, i64, i64, i64, ctrl i64, i1
  | SET.MTE2.NZ.PARA(0x4000300020001) MOV.OUT.TO.L1.MULTI.ND2NZ.U16.V310(l1, gm, 0x10000000000400, _)
pto.mte_l1_l0a %l1, %l0a, %c32, %c48, %c1, %c2 : $l1, $l0a, i64, i64, i64, i64
  | LOAD.L1.TO.L0A.2Dv2.f16(l0a, l1, 0x30200020001, 0x20002, 0)
pto.mte_l1_bt %l1, %bt, %c2 nburst(%c1, %c0, %c0) : $l1, $bt, i64, i64, i64, i64
  | MOV.L1.TO.BT.f16(_, l1, 0x20018)
pto.mad_acc %l0a, %l0b, %l0c, %c1, %c2, %c3 nosat : $l0a, $l0b, $l0c, i64, i64, i64
  | GET.CTRL() SBITSET0(_, 45) SBITSET0(_, 46) SBITSET0(_, 47) SBITSET1(_, 48) SBITSET0(_, 51) SET.CTRL(_)
  MAD.f162f32.c310(l0c, l0a, l0b, 0x2003001) SET.CTRL(_)
pto.mte_l0c_ub %l0c, %ph, %c16, %c32, %c48, %c64, dst_mode(%c1), pre_quant(%x, mode = qf322f16_pre_scalar),
  pre_relu(mode = normal_relu), nz2dn(%c2) : $l0c, $ph, i64, i64, i64, i64, i64, f32, i64
  | SET.QUANT.PRE.v300(_) SET.LOOP3.PARA(1) SET.CHANNEL.PARA(0x2000000000000)
  FIX.L0C.TO.UB.f322f16.EXT(ph, l0c, 0x4000100200, 0x4000008020040030)
"""


def rows(table, kind="vector", result=""):
    for row in table.strip().replace("\n  ", " ").splitlines():
        line, *calls = row.split(" | ")
        count = line.rpartition("->")[2].count("$")
        yield (f"%r:{count} = " * bool(result) + line.replace("; ", "\n"), kind, calls)


ROWS = [*rows(REGISTERS, result="%r"), *rows(MEMORY), *rows(CUBE, "cube")]


@pytest.mark.parametrize(("line", "kind", "calls"), ROWS, ids=[calls[0][:30] for *_, calls in ROWS])
def test_calls_in_both_namings(line, kind, calls):
    release, *beta_name = calls
    assert calls_of(line, "release", kind)[0] == release
    assert calls_of(line, "beta", kind)[0] == (
        re.sub(r"^[^(]+", beta_name[0], release) if beta_name else release
    )


def test_llvm_reads_all_of_them():
    """Each function gets a name and intrinsics of its own, so that one run reads them all."""
    texts = [calls_of(line, "release", kind)[1].split("\nattributes")[0] for line, kind, _ in ROWS]
    own = (
        re.sub(r"@(f\b|llvm\.hivm)", rf"@\g<1>{n}", text.split("\n", 2)[2]) for n, text in enumerate(texts)
    )
    done = run_tool("llvm-as", re.sub(r" #\d+", "", "".join(own)), "--disable-output")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_beta_naming_widens_a_byte_by_the_sign_of_the_lanes():
    for lanes, cast in (("b", "sext"), ("ub", "zext")):
        line = f"%r = pto.vbr %byte : i8 -> ${lanes}"
        assert f"{cast} i8 %0 to i16" in calls_of(line, "beta")[1]
        assert calls_of(line, "release")[0] == "vbr.v256i8(byte)"


def test_every_micro_op_is_lowered_or_replaced_or_known_to_be_refused():
    micro_ops = [name for name, module in OP_MODULES.items() if module.startswith("vpto")]
    replaced = {"pto.sin", "pto.cos", "pto.vtranspose", "pto.section.simt", "pto.simt_launch"}
    refused = {"pto.vselrv2", "pto.get_l2_cache_offset", "pto.vmi.create_mask"}
    assert {name for name in micro_ops if not has_lowering(op_class(name))} == replaced | refused


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%r = pto.vselrv2 %f, %i : $f, $i -> $f", "'pto.vselrv2' op has no LLVM IR"),
        (
            "pto.mte_ub_ub %pf, %pf, %c65536 nburst(%c1, %c0, %c0) : $pf, $pf, i64, i64, i64, i64",
            "expects length to be from 0 to 65535, got 65536",
        ),
        ("pto.st_dev %word, %gmi[%k0] : $gmi, i32", "has no LLVM IR before CANN 9.0.0"),
        (
            "%a = arith.constant 1.0 : f8E5M2\n%r = arith.addf %a, %a : f8E5M2",
            "'arith.addf' op has no LLVM IR for f8E5M2",
        ),
    ],
)
def test_what_cannot_be_encoded_is_refused(line, message):
    with pytest.raises(CompileError, match=message):
        lowered(function_of(line)[0], "beta")


def test_the_version_chooses_the_naming():
    assert {naming_for(each) for each in (None, "8.3.RC1", "8.5.0", "9.0.0-beta.1", "9.0.0.alpha001")} == {
        "beta"
    }
    assert {naming_for(each) for each in ("9.0", "9.0.0", "9.0.1-beta.1", "10.0.0")} == {"release"}
    with pytest.raises(CompileError, match="expects a version"):
        naming_for("latest")
