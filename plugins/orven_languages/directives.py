"""The context that the directives of C, C# and Swift give: `#if`, `#pragma pack`, `#undef`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from orven_core import ContextSpan, TreeSitterLanguage

TOKEN_PATTERN = re.compile(r"\w+|[^\s\\]")
PRAGMA_PATTERN = re.compile(r"pragma (pack|GCC visibility|optimize)\b")


class PreprocessedLanguage(TreeSitterLanguage):
    def find_context_spans(self, path: str, source: bytes) -> Sequence[ContextSpan]:
        return [*super().find_context_spans(path, source), *_find_directive_spans(source)]


def _find_directive_spans(source: bytes) -> list[ContextSpan]:
    """Return the spans of the directives in `source` that affect the code after them."""
    # Imported on first use, since it compiles large regular expressions.
    from orven_languages import preprocessor  # noqa: PLC0415

    directives, code = [], preprocessor.mask_comments_and_literals(source)
    for match in preprocessor.DIRECTIVE_PATTERN.finditer(code):
        start, end = match.span("all")
        tokens = tuple(TOKEN_PATTERN.findall(match["all"][1:].decode("utf-8", "replace")))
        directives += [ContextSpan("condition", start, end, tokens=tokens)] if tokens else []
    if _has_include_guard(directives):
        directives = directives[2:]
    return [
        *_iter_branches(directives, len(source)),
        *_iter_pragmas(directives, len(source)),
        *_iter_flags(directives),
    ]


def _has_include_guard(directives: Sequence[ContextSpan]) -> bool:
    if len(directives) < 3:
        return False
    condition, definition = directives[0].tokens, directives[1].tokens
    is_flag = definition[0] == "define" and len(definition) == 2
    return is_flag and condition[0] in ("ifndef", "if") and definition[1] in condition


def _iter_branches(directives: Sequence[ContextSpan], size: int) -> Iterator[ContextSpan]:
    """Yield each `#if` and `#else`, which applies up to its `#endif`."""
    chains: list[list[ContextSpan]] = []
    for directive in directives:
        keyword = directive.tokens[0]
        if keyword.startswith("if"):
            chains.append([directive])
        elif chains and keyword.startswith(("elif", "else")):
            chains[-1].append(directive)
        elif chains and keyword == "endif":
            yield from _close_scopes(chains.pop(), directive.start)
    for chain in chains:
        yield from _close_scopes(chain, size)


def _iter_pragmas(directives: Sequence[ContextSpan], size: int) -> Iterator[ContextSpan]:
    """Yield each pragma that sets an option, which applies until it is popped or reset."""
    stacks: defaultdict[str, list[list[ContextSpan]]] = defaultdict(lambda: [[]])
    for directive in directives:
        if option := PRAGMA_PATTERN.match(" ".join(directive.tokens)):
            stack = stacks[option[1]]
            if "push" in directive.tokens:
                stack.append([directive])
            elif "pop" in directive.tokens and len(stack) > 1:
                yield from _close_scopes(stack.pop(), directive.start)
            else:
                yield from _close_scopes(stack[-1], directive.start)
                stack[-1] = [] if directive.tokens[-2:] == ("(", ")") else [directive]
    for stack in stacks.values():
        yield from _close_scopes([span for level in stack for span in level], size)


def _iter_flags(directives: Sequence[ContextSpan]) -> Iterator[ContextSpan]:
    """Yield each `#undef`, and each `#define` without a value, which is not a definition."""
    for directive in directives:
        if len(directive.tokens) == 2 and directive.tokens[0] in ("define", "undef"):
            yield directive._replace(kind="constant", name=directive.tokens[1])


def _close_scopes(directives: Sequence[ContextSpan], end: int) -> Iterator[ContextSpan]:
    return (directive._replace(scope=range(directive.end, end)) for directive in directives)
