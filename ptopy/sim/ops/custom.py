"""The ops of plugins, which compute with NumPy themselves."""

from collections.abc import Callable

from xdsl.ir import SSAValue

from ptopy.dialects.pto.custom import CustomScalarOp, CustomTileOp
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.fields import READ, WRITE, Field
from ptopy.sim.dtypes import held
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor


def _passed(op: CustomTileOp | CustomScalarOp, field: Field, content: Callable[[SSAValue], object]) -> object:
    contents = list(map(content, field.values(op)))
    return next(iter(contents), None) if field.most == 1 else contents


@meaning(CustomTileOp, pipe=lambda op, arch: op.pipe(arch))
def tile_op(core: Processor, op: CustomTileOp) -> None:
    fields = [(field, op.effect_on(field)) for field in op.fields.operands if field.name != "tmp"]
    inputs = {
        field.name: _passed(op, field, core.read if effect & READ else core.__getitem__)
        for field, effect in fields
        if effect != WRITE
    }
    targets = [value for field, effect in fields if effect & WRITE for value in field.values(op)]
    # The checker needs only the accesses, so it does without a `numpy` method.
    made = op.numpy(**inputs) if core.has_data else (0,) * len(targets)
    outputs = made if isinstance(made, tuple) else () if made is None else (made,)
    if len(outputs) != len(targets):
        raise op.error(f"writes {len(targets)} operands, but its numpy method gave {len(outputs)} results")
    core.scratch(op.scratch)
    for target, output in zip(targets, outputs, strict=True):
        core.write(target, output)


@meaning(CustomScalarOp)
def scalar_op(core: Processor, op: CustomScalarOp) -> None:
    inputs = {field.name: _passed(op, field, core.__getitem__) for field in op.fields.operands}
    dtype = dtype_of(op.results[0].type)
    if dtype is None:
        raise op.error("has a result that is no scalar, which the simulator cannot hold")
    core[op.results[0]] = held(op.numpy(**inputs), dtype)
