"""The parts of a task's context other than its ranking."""

from orven_core.operations.code.task_context import get_task_context
from orven_core.project.project import open_project
from orven_core.render.task_context import PROVISIONAL_NOTICE, format_context_items
from support.sample_code import write_sources

SOURCES = {
    "v4/util.ts": "const size = 1;\n/** Doc. */\nexport function constantCatch() {}\n",
    "v3/catch.test.ts": "parse();\n",
    "v4/catch.test.ts": "parse();\n",
    "v4/error-utils.test.ts": "parse();\n",
    "docs/api.mdx": "Call constantCatch.\n",
}


def test_context_has_line_range_and_test_file_named_after_symbol(project_without_git):
    write_sources(project_without_git, SOURCES)
    text = project_without_git.run("context", "constantCatch shares its value").out
    assert "util.ts#constantCatch lines 2-3 @" in text
    assert "constantCatch tested in: v4/catch.test.ts, v3/catch.test.ts\n" in text
    assert "[incomplete" not in text
    assert project_without_git("search", "constantCatch")["incomplete"] == []


def test_default_context_fits_one_page(project_without_git):
    body = "    return text.strip()\n" * 20
    functions = (f"def parse_date_{n}(text, {'x' * 90}):\n{body}" for n in range(40))
    project_without_git.write("dates.py", "".join(functions))
    with project_without_git.connect_mcp() as call_tool:
        assert "cursor=" not in call_tool("orven_get_context", task="parse a date")


def test_context_of_partial_index_starts_with_warning(project_without_git):
    write_sources(project_without_git, SOURCES)
    project = open_project(project_without_git.root)
    context = get_task_context(project, "constantCatch")
    assert PROVISIONAL_NOTICE not in format_context_items(context)
    project.request.pending_file_count = 1
    assert format_context_items(context)[0] == PROVISIONAL_NOTICE
