"""A project's status and plugins as text."""

from orven_core.api.claims import StaleCause
from orven_core.code.unread_files import describe_unread_files
from orven_core.operations.status import PluginList, ProjectStatus
from orven_core.render.text import format_count, to_single_line
from orven_core.theory.model.claim import RESTORING_COMMAND

MAX_LANGUAGES = 5


def format_status_rows(status: ProjectStatus) -> list[tuple[str, str]]:
    """Return the dashboard as pairs of a title and a line. A continuation row has no title."""
    languages = [f"{name} {file_count:,}" for name, file_count in status.languages.items()]
    if len(languages) > MAX_LANGUAGES:
        languages = [*languages[:MAX_LANGUAGES], "…"]
    symbols, files = format_count(status.symbols, "symbol"), format_count(status.files, "file")
    frames, hit_rate = format_count(status.frames, "frame"), status.prediction_hit_rate
    tokens = format_count(status.frame_tokens, "token")
    claim_counts = " · ".join(f"{count:,} {name}" for name, count in status.claims.items())
    rows = [
        ("Index", f"{symbols} in {files}"),
        ("", " · ".join(languages)),
        ("Claims", claim_counts),
        ("Causes", " · ".join(f"{count:,} {name}" for name, count in status.stale_causes.items())),
        ("Context", f"{frames} ({tokens}) · {status.swap_entries:,} in swap"),
        ("Saved", f"{format_count(status.tokens_saved, 'token')}, against reading whole files"),
        ("Predicted", "nothing yet" if hit_rate is None else f"{hit_rate:.0%} of next page-ins"),
    ]
    skipped, plugins = describe_unread_files(status.skipped), status.broken_plugins
    broken = [f"{plugin.name} ({plugin.distribution}): {plugin.error}" for plugin in plugins]
    for title, lines in (("Skipped", skipped), ("Broken", broken), ("Next", _list_hints(status))):
        for index, line in enumerate(lines):
            rows.append(("" if index else title, to_single_line(line, 600)))
    return [(title, line) for title, line in rows if line]


def format_status(status: ProjectStatus) -> str:
    lines = (f"{title:<10} {line}" for title, line in format_status_rows(status))
    return "\n".join([status.root, *lines])


def format_plugins(result: PluginList) -> str:
    lines = []
    for plugin in result.plugins:
        provides = "disabled" if plugin.disabled else ", ".join(plugin.provides)
        release = f"{plugin.distribution} {plugin.version}"
        lines.append(f"{plugin.kind:<9} {plugin.name} ({release}): {provides}")
        if plugin.error:
            lines.append(f"error:    {to_single_line(plugin.error, 600)}")
        lines += (f"conflict: {to_single_line(conflict, 400)}" for conflict in plugin.conflicts)
    return "\n".join(lines)


def _list_hints(status: ProjectStatus) -> list[str]:
    if list(status.stale_causes) == [StaleCause.UNTESTED]:
        return [f"run the tests of the untested claims: {RESTORING_COMMAND}"]
    if status.stale_causes:
        return ["list the stale claims: orven theory recall --status stale"]
    if not any(status.claims.values()):
        return ["list symbols with `orven map`; record a claim with `orven theory propose`"]
    return []
