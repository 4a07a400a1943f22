"""The flags that ask for IR instead of C++. Every part of the driver reads this one table."""

from collections.abc import Sequence

from ptopy.passes.pipeline import TO_MICRO_OPS


class IrOutput:
    """`passes` run after the lowering pipeline; None where ptopy cannot give this output."""

    __slots__ = ("is_for_vpto", "meaning", "passes", "takes_value")

    def __init__(
        self, meaning: str, passes: Sequence[str] | None, *, is_for_vpto: bool, takes_value: bool = False
    ) -> None:
        self.meaning = meaning
        self.passes = passes
        self.is_for_vpto = is_for_vpto
        self.takes_value = takes_value


IR_OUTPUTS = {
    "--emit-pto-ir": IrOutput("the lowered IR", (), is_for_vpto=False),
    "--emit-vpto": IrOutput("the VPTO container, split by core", TO_MICRO_OPS, is_for_vpto=True),
    "--emit-vpto-llvm-ir": IrOutput("the VPTO backend's LLVM IR", None, is_for_vpto=True),
    "--pto-print-seam-ir": IrOutput("the IR at the VPTO seam", None, is_for_vpto=True),
    "--pto-seam-ir-file": IrOutput("the IR at the VPTO seam", None, is_for_vpto=True, takes_value=True),
}
