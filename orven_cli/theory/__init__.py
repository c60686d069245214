"""`orven theory`: its commands, each imported when it is run."""

from collections.abc import Mapping

import typer

from orven_cli.command import create_group

GROUP_NAME = "theory"
COMMANDS = {
    "propose": "orven_cli.theory.claims:run_propose",
    "verify": "orven_cli.theory.claims:run_verify",
    "recall": "orven_cli.theory.recall:run_recall",
    "explain": "orven_cli.theory.recall:run_explain",
    "attest": "orven_cli.theory.claims:run_attest",
    "review": "orven_cli.theory.review:run_review",
    "suggest": "orven_cli.theory.suggest:run_suggest",
    "evidence": "orven_cli.theory.evidence:run_evidence",
    "publish": "orven_cli.theory.publish:run_publish",
    "tests": "orven_cli.theory.tests:run_tests",
    "anchor": "orven_cli.theory.anchors:run_anchor",
    "diff": "orven_cli.theory.anchors:run_diff",
    "trace": "orven_cli.theory.governance:run_trace",
    "export": "orven_cli.theory.governance:run_export",
    "forget": "orven_cli.theory.governance:run_forget",
    "check": "orven_cli.theory.audit:run_check",
    "set-aside": "orven_cli.theory.audit:run_set_aside",
    "render": "orven_cli.theory.document:run_render",
}


def _load_plugin_commands(root: str | None) -> Mapping[str, typer.Typer]:
    from orven_cli.plugin_commands import PluginCommands  # noqa: PLC0415

    return PluginCommands(root).build_subcommands(GROUP_NAME)


app = create_group(
    "Record claims about the code, and see which of them still hold.",
    COMMANDS,
    load_extra_commands=_load_plugin_commands,
)
