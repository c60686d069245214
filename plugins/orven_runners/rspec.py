"""RSpec."""

from collections.abc import Iterator, Sequence

from orven_core import FileReader, Invocation, Selection
from orven_runners.layout import format_path, group_by_directory
from orven_runners.syntax import get_text
from orven_runners.titles import ANY_TEXT, CallMatch, TitledCall, TitleRunner, list_title_patterns


class RSpec(TitleRunner):
    name = "rspec"

    def recognises(self, path: str, read: FileReader) -> bool:
        return path.endswith("_spec.rb")

    def parse_call(self, match: CallMatch) -> TitledCall:
        title, block = (match.get(name, [None])[0] for name in ("test.title", "test.body"))
        text = get_text(title)
        if title and title.type == "string":
            text, is_literal = text[1:-1], "#{" not in text and "\\" not in text
        else:
            is_literal = bool(title and title.type in ("constant", "scope_resolution"))
        body = block and (block.child_by_field_name("body") or block)
        is_skipped = get_text(match["test.keyword"][0]).startswith("x") or not block
        pattern = "" if is_literal else ANY_TEXT
        return TitledCall("test.group" in match, text, pattern, body, is_skipped)

    def list_invocations(
        self, selections: Sequence[Selection], read: FileReader
    ) -> Iterator[Invocation]:
        for directory, group in group_by_directory(selections, read, "Gemfile", ".rspec").items():
            arguments = ["bundle", "exec", "rspec", "--format", "json", "--out", "{report}"]
            if all(selection.depth for selection in group):
                # RSpec puts no space between a class and a title such as `#post`.
                patterns = (" ?".join(list_title_patterns(selection)) for selection in group)
                arguments += ["--example-matches", f"^({'|'.join(patterns)})"]
            paths = sorted({format_path(selection.path, directory) for selection in group})
            yield Invocation([*arguments, *paths], directory)
