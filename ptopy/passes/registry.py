"""Every pass by name: a plugin's, or else ptopy's, or else xDSL's. Each is imported on first use."""

from functools import cache
from importlib import import_module

from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes

from ptopy.diagnostics import error
from ptopy.passes.options import Options

STOCK_PREFIX = "xdsl-"  # reaches a pass of xDSL's whose name ptopy has taken

# The module of each pass, under ptopy.passes.
PASS_MODULES = {
    "pto-lower": "manager",
    #
    # Sections
    "pto-materialize-tileop-sections": "normalize_sections.materialize_tileop",
    "pto-normalize-uncovered-tile-sections": "normalize_sections",
    "pto-validate-physical-section-boundaries": "normalize_sections.validate_boundaries",
    "pto-wrap-functions-in-sections": "normalize_sections.wrap_functions",
    "vpto-normalize-container": "split_containers.normalize_container",
    "vpto-split-cv-module": "split_containers.split_cores",
    #
    # Containers and helpers
    "pto-inline-backend-helpers": "subkernel_sync.inline_helpers",
    "pto-subkernel-sync": "subkernel_sync",
    "pto-resolve-peers": "peer_lookup",
    "pto-split-backend-container": "split_containers",
    "pto-verify-subkernel-pipe-contract": "subkernel_sync.verify_pipe_contract",
    "pto-warn-no-entry": "split_containers.warn_no_entry",
    #
    # Micro-ops
    "pto-confine-tile-pointers": "vpto.confine_pointers",
    "pto-flush-scalar-stores": "vpto.flush_scalar_stores",
    "pto-insert-mem-bars": "vpto.insert_mem_bars",
    "pto-expand-tile-ops": "vpto.expand",
    "vpto-expand-routines": "vpto.routines",
    "pto-fold-tile-buf-intrinsics": "vpto.fold_tile_addresses",
    "pto-infer-vpto-vecscope": "vpto.infer_scopes",
    "pto-outline-simt-sections": "vpto.outline_simt_sections",
    "vpto-expand-simt-launches": "vpto.expand_simt_launches",
    "vpto-require-micro-ops": "vpto.require_micro_ops",
    #
    # FIFOs
    "pto-assign-default-frontend-pipe-id": "fifos.default_id",
    "pto-lower-frontend-pipe-ops": "fifos.lower_frontend",
    "pto-infer-validate-pipe-init": "fifos.infer_nosplit",
    "pto-rematerialize-fixpipe-vector-quant": "fifos.rematerialize_quant",
    "pto-resolve-reserved-buffers": "fifos.resolve_reserved",
    #
    # Memory
    "pto-check-level": "memory.check_level",
    "pto-materialize-implicit-tmp": "memory.materialize_implicit_tmp",
    "pto-check-operand-overlap": "memory.check_operand_overlap",
    "pto-plan-memory": "memory.plan_memory",
    "pto-resolve-buffer-select": "memory.resolve_buffer_select",
    #
    # Optimising
    "pto-remove-dead-tile-ops": "optimize.dead_ops",
    "pto-forward-moves": "optimize.forward_moves",
    "pto-hoist-tile-ops": "optimize.hoist",
    "pto-run-ahead": "optimize.run_ahead",
    "pto-prefetch-loads": "optimize.prefetch",
    "pto-multi-buffer": "optimize.multi_buffer",
    "pto-separate-tiles": "optimize.separate",
    "pto-schedule": "optimize.schedule",
    #
    # Sync
    "pto-lowering-sync-to-pipe": "sync.lower_to_pipe",
    "pto-insert-sync": "sync.insert_sync",
    "pto-graph-sync-solver": "sync.insert_sync",
    "pto-bufid-sync": "sync.insert_sync",
    "pto-inject-barrier-all-sync": "sync.barrier_all",
    #
    # Tracing
    "pto-strip-trace-markers": "trace.strip",
    "pto-lower-trace-markers": "trace.lower",
    #
    # Simplifying and checking
    "canonicalize": "canonicalize.canonicalize",
    "cse": "canonicalize.cse",
    "pto-lint": "lint",
    "pto-infer-layout": "layouts.infer_layout",
    "pto-lower-index-switch": "lower_index_switch",
    "pto-a5-normalize-tmov": "moves.normalize_tmov",
    "pto-lift-scale-bindings": "moves.lift_scale_bindings",
    "pto-remove-identity-tmov": "moves.remove_identity_tmov",
    "pto-validate-inttoptr-uses": "validate.inttoptr_uses",
    "pto-validate-struct-origins": "validate.struct_origins",
}


_PTOAS_NAMES = {
    "canonicalize": "Canonicalizer",
    "pto-plan-memory": "PlanMemory",
    "pto-materialize-tileop-sections": "PTOMaterializeTileOpSections",
}


def known_passes(options: Options) -> list[str]:
    """Those of ptopy and of plugins."""
    return [*PASS_MODULES, *(cls.name for policy in options.policies for cls in policy.passes)]


def pass_class(name: str, options: Options | None = None) -> type[ModulePass]:
    """The policies in `options` may bring passes of their own."""
    for policy in options.policies if options else ():
        if added := next((cls for cls in policy.passes if cls.name == name), None):
            return added
    if name in PASS_MODULES:
        return _registered_class(name)
    stock = get_all_passes()
    if factory := stock.get(name) or stock.get(name.removeprefix(STOCK_PREFIX)):
        return factory()
    raise error(f"'{name}' does not refer to a registered pass").note("--list-passes shows them all")


def spelled_name(cls: type[ModulePass]) -> str:
    """The name that reaches this class."""
    return STOCK_PREFIX * (cls.name in PASS_MODULES and cls.__module__.startswith("xdsl.")) + cls.name


def ptoas_name(name: str) -> str:
    """What PTOAS's dumps call a pass: `PTOInsertSync` for `pto-insert-sync`."""
    words = (
        word.upper() if word in ("pto", "vpto", "cv", "cse") else word.title() for word in name.split("-")
    )
    return _PTOAS_NAMES.get(name) or "".join(words)


def stock_passes() -> list[str]:
    """The names that reach xDSL's passes."""
    return sorted(STOCK_PREFIX * (name in PASS_MODULES) + name for name in get_all_passes())


@cache
def _registered_class(name: str) -> type[ModulePass]:
    members = vars(import_module(f"ptopy.passes.{PASS_MODULES[name]}")).values()
    return next(m for m in members if isinstance(m, type) and vars(m).get("name") == name)
