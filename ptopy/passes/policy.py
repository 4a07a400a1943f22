"""The base of the decisions that `--review` and plugins can replace."""

from __future__ import annotations


class Policy:
    """A pass asks `options.policy(ItsDefault)`, and gets a subclass if the user has chosen one."""

    def rearrange(self, passes: list[str]) -> list[str]:
        """The pipeline to run in place of `passes`."""
        return passes
