"""Turns `--review` and `--load-plugin` into policies."""

from collections.abc import Iterable, Mapping

from ptopy.diagnostics import either, error
from ptopy.passes.policy import Policy
from ptopy.plugin.loader import PluginSource, plugins_from
from ptopy.review.findings import REVIEWED, built_in_findings


class Bench:
    """The built-in findings, with the variants and passes of these plugins and the installed ones."""

    def __init__(self, plugins: Iterable[PluginSource] = ()) -> None:
        self.findings = built_in_findings()
        self.plugins = plugins_from(plugins)
        for plugin in self.plugins:
            for finding, variant, policy in plugin.variants:
                if self.findings.setdefault(finding, {}).setdefault(variant, policy) is not policy:
                    raise error(f"the variant {finding}={variant} exists already", plugin.path)
        for finding, variants in self.findings.items():  # a new one needs something to be compared with
            self.findings[finding] = {REVIEWED: Policy} | variants

    def read_choices(self, spelled: Iterable[str]) -> dict[str, str]:
        """The variant of each finding, from `ID=VARIANT` texts."""
        choices: dict[str, str] = {}
        for text in (each for listed in spelled for each in listed.split(",")):
            finding, _, variant = text.partition("=")
            if finding not in self.findings:
                problem = error(f"--review expects ID=VARIANT, and '{finding}' is no finding")
                raise problem.note(f"ID is {either(list(self.findings))}")
            if variant not in self.findings[finding]:
                raise error(
                    f"--review {finding} expects {either(list(self.findings[finding]))}, got '{variant}'"
                )
            if choices.setdefault(finding, variant) != variant:
                raise error(f"--review {finding} is given as both {choices[finding]} and {variant}")
        return choices

    def policies(self, choices: Mapping[str, str]) -> tuple[Policy, ...]:
        return (*self.plugins, *(self.findings[finding][variant]() for finding, variant in choices.items()))
