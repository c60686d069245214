"""The edits for instructions, skills and subagents, built from the Markdown files here.

The first paragraph of a skill's or subagent's file is its description.
"""

import json
from pathlib import Path

from orven_core import Block, OwnFile

SKILLS = ("orven", "orven-claims", "orven-review")
SUBAGENTS = ("orven-explorer", "orven-reviewer")


def build_instructions(path: str, opening: str = "") -> Block:
    return Block(path, _read_text("instructions"), opening=opening)


def build_skills(directory: str) -> list[OwnFile]:
    return [OwnFile(f"{directory}/{name}/SKILL.md", _format_markdown(name)) for name in SKILLS]


def build_subagents(template: str, *settings: str) -> list[OwnFile]:
    """Return each subagent at the path `template`, with `settings` in its front matter."""
    return [OwnFile(template.format(name), _format_markdown(name, *settings)) for name in SUBAGENTS]


def build_toml_subagents(template: str) -> list[OwnFile]:
    return [OwnFile(template.format(name), _format_toml(name), "# {}") for name in SUBAGENTS]


def _format_markdown(name: str, *settings: str) -> str:
    description, body = _read_definition(name)
    front_matter = ["---", f"name: {name}", f"description: {description}", *settings, "---"]
    return "\n".join([*front_matter, "", body])


def _format_toml(name: str) -> str:
    description, body = _read_definition(name)
    settings = [f'name = "{name}"', f"description = {description}", 'sandbox_mode = "read-only"']
    return "\n".join([*settings, f"developer_instructions = '''\n{body}'''\n"])


def _read_definition(name: str) -> tuple[str, str]:
    """Return the quoted description and the body of the skill or subagent `name`."""
    description, _, body = _read_text(name).partition("\n\n")
    return json.dumps(" ".join(description.split())), body


def _read_text(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
