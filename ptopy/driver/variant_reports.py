"""What `ptopy review` prints: a report on one input, or a table of many."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import unified_diff

from ptopy.driver.variants import Result, Results

_WORDS = {
    "refused": "refused",
    "invalid": "makes invalid IR",
    "hangs": "hangs",
    "races": "races",
    "differs": "computes something else",
    "same": "computes the same",
    "unknown": "compiles, but cannot be run",
}


def is_changed(variants: Mapping[str, Result]) -> bool:
    return len({result.lines for result in variants.values()}) > 1


def is_always_refused(results: Results) -> bool:
    """Whether the input has a fault that no finding touches."""
    everything = [result for variants in results.values() for result in variants.values()]
    return bool(everything[0].errors) and len({result.lines for result in everything}) == 1


def report(results: Results, *, diffs: bool = True) -> Iterator[str]:
    """Each variant's output is compared with its finding's first, which is what the reviewer saw."""
    for finding, variants in results.items():
        (first_name, first), *others = variants.items()
        if not is_changed(variants):
            yield f"{finding}: same ({_WORDS[first.judged()[0]]})"
            continue
        yield f"{finding}: differs"
        width = max(map(len, variants))
        for variant, result in variants.items():
            twin = next(name for name, other in variants.items() if other.lines == result.lines)
            yield (
                f"  {variant:{width}}  "
                f"{_summary(result) if twin == variant else f'{_WORDS[result.judged()[0]]}, as {twin}'}"
            )
        for variant, result in others if diffs else ():
            labels = (f"{finding}={first_name}", f"{finding}={variant}")
            yield from (
                f"    {line}" for line in unified_diff(first.lines, result.lines, *labels, lineterm="")
            )
    yield f"{sum(map(is_changed, results.values()))} of {len(results)} findings change this input"


def _summary(result: Result) -> str:
    verdict, reason = result.judged()
    if reason is not None:
        return f"{_WORDS[verdict]}: {reason.message}"
    return _WORDS[verdict] + "".join(f", with a warning: {each.message}" for each in result.warnings[:1])


def table(findings: Mapping[str, Iterable[str]], inputs: Iterable[Results]) -> Iterator[str]:
    """In Markdown: for each finding, the verdicts on the inputs that it changes."""
    changed: Counter[str] = Counter()
    verdicts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    total = refused = 0
    for results in inputs:
        total += 1
        refused += is_always_refused(results)
        for finding, variants in ((name, each) for name, each in results.items() if is_changed(each)):
            changed[finding] += 1
            for variant, result in variants.items():
                verdicts[finding, variant][result.judged()[0]] += 1
    columns = list(dict.fromkeys(variant for variants in findings.values() for variant in variants))
    yield f"| Finding | Inputs changed | {' | '.join(f'`{column}`' for column in columns)} |"
    yield "|---" * (len(columns) + 2) + "|"
    for finding in findings:
        counts = (verdicts[finding, column] for column in columns)
        cells = (", ".join(f"{count[word]} {word}" for word in _WORDS if count[word]) for count in counts)
        yield f"| `{finding}` | {changed[finding]} | {' | '.join(cells)} |"
    yield ""
    yield f"{total} inputs, of which {refused} are refused in the same way by every variant."
