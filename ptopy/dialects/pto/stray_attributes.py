"""Attributes that look like settings, but that their op does not have."""

from __future__ import annotations

from difflib import get_close_matches

from ptopy.dialects.pto.base import PtoOp, may_be_setting
from ptopy.dialects.pto.enums import EnumAttr
from ptopy.target import Arch


def no_stray_setting(op: PtoOp, arch: Arch) -> None:
    """Any attribute may annotate an op, so only an enum or a near miss is taken for a setting."""
    own = {prop.key.lower(): prop.key for prop in op.fields.properties.values()}
    for key, attribute in op.attributes.items():
        if not may_be_setting(key):
            continue
        near = get_close_matches(key.lower(), own, 1, 0.8)
        if near or isinstance(attribute, EnumAttr):
            note = f"did you mean '{own[near[0]]}'?" if near else ""
            raise op.error(f"has no setting '{key}', so it changes nothing", note)
