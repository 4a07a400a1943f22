"""The whole pipeline, in order."""

from __future__ import annotations

from ptopy.passes.options import Options

LOWER = "pto-lower"

_SYNC_PASSES = {
    "none": "",
    "insert": "pto-insert-sync",
    "bufid": "pto-bufid-sync",
    "barrier-all": "pto-inject-barrier-all-sync",
}

_FIFOS = {"pto.frontend_pipes", "pto.push_epilogue", "pto.pipes", "pto.reservations"}

# Passes that do nothing unless the input has an op of these families, so that most compiles need not
# import them. A family that an earlier pass can turn into one of these is listed too.
_ONLY_FOR = {
    "pto-strip-trace-markers": {"pto.trace"},
    "pto-validate-inttoptr-uses": {"pto.pointer_casts"},
    "pto-lowering-sync-to-pipe": {"pto.events"},
    "pto-lower-index-switch": {"scf_switch", "cf_switch"},
    "pto-assign-default-frontend-pipe-id": _FIFOS,
    "pto-lower-frontend-pipe-ops": _FIFOS,
    "pto-infer-validate-pipe-init": _FIFOS,
    "pto-rematerialize-fixpipe-vector-quant": _FIFOS,
    "pto-resolve-reserved-buffers": _FIFOS,
    "pto-infer-vpto-vecscope": {"vpto.memory"},
}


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
        # Pipes
        "pto-assign-default-frontend-pipe-id",
        "pto-lower-frontend-pipe-ops",
        "pto-infer-validate-pipe-init",
        "pto-rematerialize-fixpipe-vector-quant",
        #
        # Views and scalars
        "pto-infer-layout" if options.infer_layout else "",
        "pto-remove-identity-tmov",
        "pto-a5-normalize-tmov",
        #
        # Memory
        "pto-materialize-implicit-tmp",
        "pto-plan-memory",
        "pto-check-operand-overlap",
        "pto-resolve-reserved-buffers",
        #
        # Sync
        "pto-infer-vpto-vecscope" if options.sync != "none" else "",
        _SYNC_PASSES[options.sync],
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


def with_work(passes: list[str], families: set[str]) -> list[str]:
    """Those that may have work on an input whose ops are of these families."""
    return [name for name in passes if name not in _ONLY_FOR or families & _ONLY_FOR[name]]


def arranged(passes: list[str], options: Options) -> list[str]:
    """The passes that are switched on, in the order that review variants and plugins ask for."""
    passes = [name for name in passes if name]
    for policy in options.policies:
        passes = policy.rearrange(passes)
    return passes
