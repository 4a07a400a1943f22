"""The base of the decisions that `--review` and plugins can replace."""

from collections.abc import Sequence

from xdsl.passes import ModulePass


class Policy:
    """A pass asks `options.policy(ItsDefault)`, and gets a subclass if the user has chosen one."""

    passes: Sequence[type[ModulePass]] = ()  # its own, which are known by name while it is chosen
    waived: tuple[type, ...] = ()  # ops that may then stand where the verifier would not let them

    def rearrange(self, passes: list[str]) -> list[str]:
        """The pipeline to run in place of `passes`."""
        return passes
