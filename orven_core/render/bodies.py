"""The bodies of symbols as text."""

from orven_core.api.symbols import Body
from orven_core.code.symbols import LINES_KIND
from orven_core.operations.context.bodies import Bodies


def format_heading(body: Body, suffix: str = "") -> str:
    """Return the selector, line range, version and `suffix`, followed by the claims on `body`."""
    symbol = body.symbol
    extent = (
        symbol.signature
        if symbol.kind == LINES_KIND
        else f"lines {body.body_line}-{symbol.end_line}"
    )
    lines = [f"{symbol.selector} {extent} @{body.version}{suffix}"]
    if body.claims:
        from orven_core.render.claims import format_claim_line  # noqa: PLC0415

        lines += map(format_claim_line, body.claims)
    return "\n".join(lines)


def format_bodies(bodies: Bodies) -> str:
    return "\n\n".join(f"{format_heading(body)}\n{body.body}" for body in bodies.symbols)
