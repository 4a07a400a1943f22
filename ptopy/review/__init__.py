"""The variants of each finding in the review of PTOAS PR 816, and what a plugin builds its own from."""

from ptopy.passes.base import FunctionPass, Pass
from ptopy.passes.normalize_sections.kinds import CorePolicy
from ptopy.passes.normalize_sections.segments import SegmentPolicy
from ptopy.passes.peer_lookup import PeerPolicy
from ptopy.passes.policy import Policy
from ptopy.passes.split_containers.backends import ContainerPolicy
from ptopy.passes.split_containers.warn_no_entry import EntryPolicy

__all__ = [
    "ContainerPolicy",
    "CorePolicy",
    "EntryPolicy",
    "FunctionPass",
    "Pass",
    "PeerPolicy",
    "Policy",
    "SegmentPolicy",
]
