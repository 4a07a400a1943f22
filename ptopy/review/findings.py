"""Each finding that an input can reach, and the policy of each of its variants."""

from ptopy.passes.normalize_sections.kinds import CorePolicy
from ptopy.passes.policy import Policy
from ptopy.passes.split_containers.backends import ContainerPolicy
from ptopy.passes.split_containers.warn_no_entry import EntryPolicy
from ptopy.review import containers, cores, helpers, peers, segments

REVIEWED = "reviewed"

Findings = dict[str, dict[str, type[Policy]]]

# `Policy` itself changes nothing.
_POLICIES = {
    "cohesive-segments": (segments.CutAtNeutralOps, segments.AbsorbNeutralOps, segments.JoinAcrossPureOps),
    "ambiguous-op-absorbed": (cores.AbsorbAmbiguousOps, cores.RefuseAmbiguousOps, CorePolicy),
    "container-check-vacuous": (containers.DropStrays, containers.RefuseStrays, ContainerPolicy),
    "peer-lookup-unique": (peers.TakeFirstSymbol, peers.DemandOneMatch, Policy),
    "private-peer-fallback": (peers.FallBackToPrivate, peers.IgnorePrivate, Policy),
    "helper-single-pipe": (helpers.SyncThenInline, helpers.AssertOnePipe, Policy),
    "no-entry-silent": (Policy, containers.WarnOfEachChild, EntryPolicy),
}


def built_in_findings() -> Findings:
    variants = (REVIEWED, "suggested", "fixed")
    return {finding: dict(zip(variants, classes, strict=True)) for finding, classes in _POLICIES.items()}
