"""Gives each check a prefix, so that every RUN line sees its own checks and no others.

With `--check-prefixes=CHECK,A3` and `--check-prefixes=CHECK,A5`, what both print goes under CHECK.
"""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ptopy.diagnostics import error
from ptopy.testing.layout import Placed
from ptopy.testing.run_lines import Run


class _Shared(NamedTuple):
    check: Placed
    runs: frozenset[int]


def with_prefixes(runs: Sequence[Run], checks: Sequence[Sequence[Placed]]) -> list[tuple[str, Placed]]:
    """`checks` has those of each run."""
    readers = {
        prefix: frozenset(index for index, each in enumerate(runs) if prefix in each.prefixes)
        for run in runs
        for prefix in run.prefixes
    }
    merged = [shared for group in _groups(readers.values()) for shared in _merged(group, checks)]
    chosen = [_cover(shared.runs, readers) for shared in merged]
    for shared, prefixes in zip(merged, chosen, strict=True):
        if left := shared.runs.difference(*map(readers.__getitem__, prefixes)):
            raise error(
                "this RUN line has no check prefix of its own, but prints what another does not",
                runs[min(left)].place,
            ).note("give it one with --check-prefix")

    # LLVM's FileCheck refuses a prefix that has no check, so each takes over one that it could have had.
    spare = list(range(len(merged)))
    for prefix in readers:
        if not any(prefix in prefixes for prefixes in chosen):
            for index in reversed(spare):
                cover = _cover(merged[index].runs, readers, first=prefix)
                if prefix in cover and sum(len(readers[each]) for each in cover) == len(merged[index].runs):
                    chosen[index] = cover
                    spare.remove(index)
                    break
    return [(prefix, shared.check) for shared, each in zip(merged, chosen, strict=True) for prefix in each]


def _groups(readers: Collection[frozenset[int]]) -> list[list[int]]:
    """The runs that prefixes tie together."""
    groups: list[frozenset[int]] = []
    for runs in readers:
        tied = runs.union(*(group for group in groups if group & runs))
        groups = [*(group for group in groups if not group & runs), tied]
    return sorted(map(sorted, groups))


def _merged(group: Sequence[int], checks: Sequence[Sequence[Placed]]) -> list[_Shared]:
    """One list that holds the checks of each run in order, and equal ones once."""
    alike: dict[tuple[Placed, ...], frozenset[int]] = {}
    for run in group:
        alike[tuple(checks[run])] = alike.get(tuple(checks[run]), frozenset()) | {run}
    merged: list[_Shared] = []
    for own, runs in alike.items():
        old, merged = merged, []
        matcher = SequenceMatcher(None, [shared.check for shared in old], own, autojunk=False)
        for tag, start, end, own_start, own_end in matcher.get_opcodes():
            if tag == "equal":
                merged += [_Shared(shared.check, shared.runs | runs) for shared in old[start:end]]
            else:
                merged += [*old[start:end], *(_Shared(check, runs) for check in own[own_start:own_end])]
    return merged


def _cover(runs: frozenset[int], readers: dict[str, frozenset[int]], first: str = "") -> list[str]:
    """Prefixes that reach as many of these runs as they can, each once, and no other run."""
    chosen = []
    for prefix in sorted(readers, key=lambda each: (each != first, -len(readers[each]))):
        if readers[prefix] <= runs:
            chosen.append(prefix)
            runs -= readers[prefix]
    return chosen
