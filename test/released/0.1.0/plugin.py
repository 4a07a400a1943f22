"""A plugin as release 0.1.0 documented them: a variant, and a pass that matches ops by name."""

from ptopy.review import FunctionPass, SegmentPolicy


class NeverJoin(SegmentPolicy):
    review = "cohesive-segments=never"

    def joins(self, gap):
        return False


class CountLoads(FunctionPass):
    name = "count-loads"
    after = "pto-plan-memory"

    def run_on(self, function, arch, ctx):
        if count := sum(op.name == "pto.tload" for op in function.walk()):
            ctx.warn(function, f"has {count} loads")
