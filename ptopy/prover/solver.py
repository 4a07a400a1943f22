"""The integer questions, put to Z3. Its effort is counted in its own steps, and never in seconds."""

from collections.abc import Iterable, Sequence

import z3

from ptopy.prover.terms import Atom, Term, Variable

_STEPS_FOR_A_QUERY = 400_000
_MOST_QUERIES = 4000
MOST_VALUES = 64  # of some terms together

_FORMS = {
    "<=": "(ite (<= {} {}) 1 0)",
    "=": "(ite (= {} {}) 1 0)",
    "ite": "(ite (= {} 1) {} {})",
    "min": "(ite (<= {0} {1}) {0} {1})",
    "*": "(* {} {})",
    "div": "(div {} {})",
    "mod": "(mod {} {})",
}


class OutOfQueries(Exception):
    pass


class Solver:
    """`constraints` are truth values that all hold. When Z3 gives up, anything is taken to be possible."""

    def __init__(self, assumed: Sequence[Term] = ()) -> None:
        self.assumed, self.queries = assumed, 0
        self._context: z3.Context | None = None
        self._known: dict[object, list[tuple[int, ...]] | None] = {}

    def may_hold(self, constraints: Iterable[Term]) -> bool:
        return self.values((), constraints) != []

    def values(
        self, terms: Sequence[Term], constraints: Iterable[Term], enough: int = 0
    ) -> list[tuple[int, ...]] | None:
        """All that the terms can be together, or the first `enough`. None if it is too much to list."""
        open_ = tuple(dict.fromkeys(each for each in constraints if each.value != 1))
        if any(each.value == 0 for each in open_):
            return []
        if not open_ and all(each.value is not None for each in terms):
            return [tuple(each.low for each in terms)]
        key = tuple(terms), frozenset(open_), enough
        if key not in self._known:
            self._known[key] = self._listed(terms, [*self.assumed, *open_], enough or (not terms))
        return self._known[key]

    def _listed(
        self, terms: Sequence[Term], constraints: Sequence[Term], enough: int
    ) -> list[tuple[int, ...]] | None:
        self._context = self._context or z3.Context()
        solver = z3.SimpleSolver(ctx=self._context)
        solver.set(rlimit=_STEPS_FOR_A_QUERY)
        solver.from_string(_script(terms, constraints))
        asked = [z3.Int(f"asked{index}", self._context) for index in range(len(terms))]
        found: list[tuple[int, ...]] = []
        while len(found) <= MOST_VALUES:
            self.queries += 1
            if self.queries > _MOST_QUERIES:
                raise OutOfQueries
            if (answer := solver.check()) != z3.sat:
                return sorted(found) if answer == z3.unsat else None
            model = solver.model()
            found.append(tuple(model.eval(each, model_completion=True).as_long() for each in asked))
            if len(found) == enough:
                return found
            solver.add(z3.Or([each != value for each, value in zip(asked, found[-1], strict=True)]))
        return None


def _script(terms: Sequence[Term], constraints: Sequence[Term]) -> str:
    """In SMT-LIB, which Z3 reads much faster than it builds expressions from Python."""
    lines: list[str] = []
    names: dict[Atom, str] = {}

    def name_of(atom: Atom) -> str:
        if atom not in names:
            arguments = list(map(text_of, atom.arguments))
            name = names[atom] = f"a{len(names)}"
            if isinstance(atom, Variable):
                lines.append(
                    f"(declare-const {name} Int) (assert (<= {_number(atom.low)} "
                    f"{name} {_number(atom.high)}))"
                )
            else:
                lines.append(f"(define-const {name} Int {_FORMS[atom.op].format(*arguments)})")
        return names[atom]

    def text_of(given: Term) -> str:
        parts = [
            name_of(atom) if by == 1 else f"(* {_number(by)} {name_of(atom)})" for atom, by in given.parts
        ]
        return f"(+ {_number(given.constant)} {' '.join(parts)})" if parts else _number(given.constant)

    facts = [f"(assert (= {text_of(each)} 1))" for each in constraints]
    facts += [
        f"(declare-const asked{n} Int) (assert (= asked{n} {text_of(each)}))" for n, each in enumerate(terms)
    ]
    return "\n".join([*lines, *facts])


def _number(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"
