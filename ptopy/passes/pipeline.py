"""The whole pipeline, in order."""

from xdsl.dialects.builtin import ModuleOp

from ptopy.dialects.pto.effects import MICRO_OPS
from ptopy.dialects.pto.functions import children_of
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.passes.options import Options
from ptopy.syntax.internals import nested_ops

LOWER = "pto-lower"
FLUSH = "pto-flush-scalar-stores"

_SYNC_MODES = {
    "none": "",
    "insert": "pto-insert-sync",
    "bufid": "pto-bufid-sync",
    "barrier-all": "pto-inject-barrier-all-sync",
}
OPTIMIZATIONS = (
    "pto-remove-dead-tile-ops",
    "pto-forward-moves",
    "pto-hoist-tile-ops",
    "pto-run-ahead",
    "pto-prefetch-loads",
    "pto-multi-buffer",
    "pto-separate-tiles",
    "pto-schedule",
)
# What follows the lowering for the VPTO backend. Templates check and choose by the constants that they see.
TO_MICRO_OPS = (
    "vpto-split-cv-module",
    "vpto-normalize-container",
    "canonicalize",
    FLUSH,
    "pto-expand-tile-ops",
    "canonicalize",
    "cse",
    "pto-outline-simt-sections",
    "vpto-expand-simt-launches",
)
TO_LLVM = (*TO_MICRO_OPS, "pto-infer-vpto-vecscope", "vpto-expand-routines")
SYNC_PASSES = {*filter(None, _SYNC_MODES.values()), "pto-graph-sync-solver"}
_ON_MICRO_OPS = {"pto-confine-tile-pointers", "pto-infer-vpto-vecscope", "pto-insert-mem-bars"}


def lowering(options: Options) -> list[str]:
    """The passes that end where `--emit-pto-ir` prints. An empty name is a pass that is switched off."""
    return [
        "pto-strip-trace-markers" if options.trace == "strip" else "",
        "pto-check-level",
        "pto-validate-struct-origins",
        "pto-validate-inttoptr-uses",
        "pto-lowering-sync-to-pipe",
        "pto-lower-index-switch",
        # Sections
        "pto-materialize-tileop-sections",
        "pto-normalize-uncovered-tile-sections",
        "pto-validate-physical-section-boundaries",
        #
        # Helpers
        "pto-inline-backend-helpers",
        #
        # FIFOs
        "pto-resolve-peers",
        "pto-assign-default-frontend-pipe-id",
        "pto-lower-frontend-pipe-ops",
        "pto-infer-validate-pipe-init",
        "pto-rematerialize-fixpipe-vector-quant",
        #
        # Views and scalars
        "pto-infer-layout" if options.infer_layout else "",
        "pto-remove-identity-tmov",
        "pto-a5-normalize-tmov",
        "pto-lift-scale-bindings",
        #
        # Memory
        "pto-materialize-implicit-tmp",
        "pto-confine-tile-pointers" if options.sync != "none" else "",
        "pto-plan-memory",
        "pto-lint",
        "pto-check-operand-overlap",
        "pto-resolve-reserved-buffers",
        *(OPTIMIZATIONS if options.optimize else ()),
        #
        # Sync
        "pto-infer-vpto-vecscope" if options.sync != "none" else "",
        "pto-insert-mem-bars" if options.sync != "none" else "",
        _SYNC_MODES[options.sync],
        #
        # Addresses of views
        "pto-resolve-buffer-select",
        #
        # Tracing
        "pto-lower-trace-markers" if options.trace == "emit" else "",
    ]


def finishing(options: Options) -> list[str]:
    """The passes that then prepare for C++."""
    return ["canonicalize", "cse"]


def splitting(module: ModuleOp, options: Options) -> list[str]:
    """The last stage, on the way to C++. Until here a container is whole, so its children see each other."""
    is_plain = not children_of(module) and VPTO not in (options.backend, own_backend(module))
    return [] if is_plain else ["pto-split-backend-container"]


def needed(passes: list[str], module: ModuleOp) -> list[str]:
    """Without those that have nothing to do, so that a compile of tile ops to C++ does not import them."""
    if _ON_MICRO_OPS.isdisjoint(passes) or MICRO_OPS.select(nested_ops(module, [])):
        return passes
    return [name for name in passes if name not in _ON_MICRO_OPS]


def arranged(passes: list[str], options: Options) -> list[str]:
    """The passes that are switched on, in the order that review variants and plugins ask for."""
    passes = [name for name in passes if name]
    for policy in options.policies:
        passes = policy.rearrange(passes)
    return passes
