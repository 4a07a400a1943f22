"""The base of the decisions that `--review` and plugins can replace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING

from xdsl.passes import ModulePass

if TYPE_CHECKING:
    from ptopy.passes.options import Options


class Policy:
    """A pass asks `options.policy(ItsDefault)`, and gets a subclass if the user has chosen one."""

    passes: Sequence[type[ModulePass]] = ()  # its own, which are known by name while it is chosen

    def rearrange(self, passes: list[str]) -> list[str]:
        """The pipeline to run in place of `passes`."""
        return passes

    def in_force(self, options: Options) -> AbstractContextManager[None]:
        """Entered around a whole compile, for a decision that is needed before any pass runs."""
        return nullcontext()


@contextmanager
def policies_in_force(options: Options) -> Iterator[None]:
    with ExitStack() as stack:
        for policy in options.policies:
            stack.enter_context(policy.in_force(options))
        yield
