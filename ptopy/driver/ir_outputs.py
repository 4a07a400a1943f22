"""The flags that ask for IR instead of C++. Every part of the driver reads this one table."""

from collections.abc import Sequence
from typing import Literal

from ptopy.passes.pipeline import TO_LLVM, TO_MICRO_OPS


class IrOutput:
    """`passes` run after the lowering pipeline; None where ptopy cannot give this output.

    `llvm` says in which form the result of those is lowered to LLVM, if at all.
    """

    __slots__ = ("is_for_vpto", "llvm", "meaning", "passes", "takes_value")

    def __init__(
        self,
        meaning: str,
        passes: Sequence[str] | None,
        *,
        is_for_vpto: bool,
        takes_value: bool = False,
        llvm: Literal["dialect", "text"] | None = None,
    ) -> None:
        self.meaning = meaning
        self.passes = passes
        self.is_for_vpto = is_for_vpto
        self.takes_value = takes_value
        self.llvm = llvm

    @property
    def suffix(self) -> str:
        return ".ll" if self.llvm == "text" else ".mlir"


IR_OUTPUTS = {
    "--emit-pto-ir": IrOutput("the lowered IR", (), is_for_vpto=False),
    "--emit-vpto": IrOutput("the VPTO container, split by core", TO_MICRO_OPS, is_for_vpto=True),
    "--emit-vpto-llvm-ir": IrOutput("the VPTO backend's LLVM IR", TO_LLVM, is_for_vpto=True, llvm="text"),
    "--emit-vpto-llvm-dialect": IrOutput(
        "that IR in MLIR's llvm dialect", TO_LLVM, is_for_vpto=True, llvm="dialect"
    ),
    "--pto-print-seam-ir": IrOutput("the IR at the VPTO seam", None, is_for_vpto=True),
    "--pto-seam-ir-file": IrOutput("the IR at the VPTO seam", None, is_for_vpto=True, takes_value=True),
}
