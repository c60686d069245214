"""Dockerfiles. Each build stage is a resource."""

import json
import re
import shlex
from collections.abc import Iterator
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

from orven_infra import targets
from orven_infra.keywords import iter_command_keywords
from orven_infra.resource_builder import Resource, ResourceBuilder

DIRECTIVE_PATTERN = re.compile(r"#\s*(syntax|escape)\s*=\s*(\S+)", re.IGNORECASE)
HEREDOC_PATTERN = re.compile(r"""<<(?P<dash>-?)(["']?)(?P<delimiter>[A-Za-z_][\w.-]*)\2""")
WORD_PATTERN = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|\S)+""")
FROM_FLAG_PATTERN = re.compile(r"(?:--|,)from=([\w.-]+)")
COMMAND_KEYWORDS = ("RUN", "CMD", "ENTRYPOINT")
# The instructions whose operands are paths or ports, which search may index.
PATH_KEYWORDS = ("COPY", "ADD", "WORKDIR", "EXPOSE", "VOLUME")
KEYWORDS = {
    *COMMAND_KEYWORDS,
    *PATH_KEYWORDS,
    *("#", "ARG", "ENV", "FROM", "HEALTHCHECK", "LABEL", "MAINTAINER", "ONBUILD", "SHELL"),
    *("STOPSIGNAL", "USER"),
}
# Files that are named like a Dockerfile but have another syntax.
OTHER_FORMAT_PATTERN = re.compile(r".*\.(?:dockerignore|erb|in|j2|jinja2?|template|tmpl|tpl)")


class Instruction(NamedTuple):
    """One instruction with its continuation lines joined. A parser directive's keyword is `#`."""

    keyword: str
    words: list[str]
    heredoc_lines: list[str]
    start: int
    end: int
    has_unclosed_heredoc: bool = False

    def parse_operands(self) -> list[str]:
        """Return the words that are not flags, or the items of the JSON form."""
        words = [word for word in self.words if not word.startswith("--")]
        try:
            items = json.loads(" ".join(self.words)) if words[0].startswith("[") else words
        except (ValueError, IndexError):
            return words
        return [str(item) for item in items]

    def parse_variable_names(self) -> list[str]:
        """Return the names that an `ENV` or `ARG` instruction sets."""
        is_legacy_form = self.words and "=" not in self.words[0]
        assignments = self.words[:1] if is_legacy_form else self.words
        return [assignment.partition("=")[0].strip("\"'") for assignment in assignments]

    def iter_search_keywords(self, has_entry_point: bool) -> Iterator[str]:
        """Yield the words to index. With `has_entry_point`, `CMD` holds only arguments."""
        if self.keyword not in KEYWORDS:
            return
        yield self.keyword
        if self.keyword == "ARG":
            yield from self.parse_variable_names()
        elif self.keyword in PATH_KEYWORDS:
            yield from (path for path in self.parse_operands() if ":" not in path)
        elif self.keyword in (*COMMAND_KEYWORDS, "HEALTHCHECK"):
            command = " ".join(self.words)
            command = shlex.join(self.parse_operands()) if command.startswith("[") else command
            yield from iter_command_keywords(command, self.keyword != "CMD" or not has_entry_point)


def read_stages(builder: ResourceBuilder) -> None:
    preamble: list[Instruction] = []
    stages: list[list[Instruction]] = []
    for instruction in _iter_instructions(builder.iter_lines()):
        if instruction.keyword == "FROM" and instruction.parse_operands():
            stages.append([])
        (stages[-1] if stages else preamble).append(instruction)
    if not OTHER_FORMAT_PATTERN.fullmatch(builder.file_name):
        builder.is_malformed = _is_malformed(preamble, stages)
    earlier_stages: dict[str, str] = {}
    for index, stage in enumerate(stages):
        name = _get_stage_name(stage[0], is_last=stage is stages[-1])
        signature = " ".join(["FROM", *stage[0].parse_operands()])
        tokenizer = partial(_iter_tokens, preamble, stage)
        resource = builder.add(name, stage[0].start, stage[-1].end, signature, tokenizer)
        has_entry_point = any(instruction.keyword == "ENTRYPOINT" for instruction in stage)
        for instruction in stage:
            resource.keywords += instruction.iter_search_keywords(has_entry_point)
            _add_facts(resource, instruction, earlier_stages, is_lambda="lambda" in signature)
        earlier_stages |= {name.lower(): name, str(index): name}


def _is_malformed(preamble: list[Instruction], stages: list[list[Instruction]]) -> bool:
    """Return whether an instruction is unknown, unclosed, or not allowed in `preamble`."""
    # The lines after `<<` may be a heredoc in a form that `HEREDOC_PATTERN` does not match.
    instructions = takewhile(
        lambda instruction: instruction.heredoc_lines or "<<" not in "".join(instruction.words),
        chain(*stages),
    )
    return any(instruction.keyword not in ("#", "ARG") for instruction in preamble) or any(
        instruction.keyword not in KEYWORDS or instruction.has_unclosed_heredoc
        for instruction in instructions
    )


def _iter_instructions(lines: Iterator[tuple[int, int, str]]) -> Iterator[Instruction]:
    escape, in_directives = "\\", True
    for start, end, text in lines:
        directive = DIRECTIVE_PATTERN.match(text) if in_directives else None
        in_directives = bool(directive)
        if directive:
            escape = directive[2] if directive[1].lower() == "escape" else escape
            yield Instruction("#", list(directive.groups()), [], start, end)
        if not _has_code(text):
            continue
        parts = [text]
        while parts[-1].rstrip().endswith(escape):
            parts[-1] = parts[-1].rstrip()[:-1]
            _, end, text = next((line for line in lines if _has_code(line[2])), (0, end, ""))
            parts.append(text)
        keyword, *words = _split_words("".join(parts))
        heredoc_lines: list[str] = []
        has_unclosed_heredoc = False
        for heredoc in filter(None, map(HEREDOC_PATTERN.fullmatch, words)):
            for line in lines:
                _, end, text = line
                heredoc_lines.append(text)
                if (text.lstrip("\t") if heredoc["dash"] else text) == heredoc["delimiter"]:
                    break
            else:
                has_unclosed_heredoc = True
        yield Instruction(keyword.upper(), words, heredoc_lines, start, end, has_unclosed_heredoc)


def _split_words(text: str) -> list[str]:
    # In the legacy form, `ENV NAME some value`, the spaces are part of the value.
    if legacy_form := re.fullmatch(r"(?i)\s*(ENV|LABEL)\s+([^\s=]+)\s+(.*?)\s*", text):
        return list(legacy_form.groups())
    return WORD_PATTERN.findall(text) or [""]


def _has_code(line: str) -> bool:
    """Return whether `line` is neither blank nor a comment."""
    return line.lstrip()[:1] not in ("", "#")


def _get_stage_name(from_instruction: Instruction, is_last: bool) -> str:
    """Return the name after `AS`. The default is `image` if `is_last`, else the base image's."""
    base_image, *as_clause = from_instruction.parse_operands()
    if len(as_clause) == 2:
        return as_clause[1]
    return "image" if is_last else re.sub(r"\W+", "-", targets.get_image_name(base_image))


def _iter_tokens(preamble: list[Instruction], stage: list[Instruction]) -> Iterator[str]:
    """Yield the tokens of `stage`, without its name, and of `preamble`, which can set its base."""
    for instruction in preamble + stage:
        keyword, words = instruction.keyword, instruction.words
        if keyword == "FROM" and len(instruction.parse_operands()) == 3:
            words = words[:-2]
        elif keyword in COMMAND_KEYWORDS and words and words[0].startswith("["):
            operands = instruction.parse_operands()
            words = [json.dumps(operands)] if operands != words else words
        yield from (f"\n{keyword}", *words, *(f"\n {line}" for line in instruction.heredoc_lines))


def _add_facts(
    stage: Resource, instruction: Instruction, earlier_stages: dict[str, str], is_lambda: bool
) -> None:
    """Add the links, variables and entry point of `instruction` to `stage`.

    `earlier_stages` maps the lower-case name and the index of each earlier stage to its name.
    """
    keyword, offset, operands = instruction.keyword, instruction.start, instruction.parse_operands()
    flags = " ".join(word for word in instruction.words if word.startswith("--"))
    source_stages = FROM_FLAG_PATTERN.findall(flags)
    for name in operands[:1] if keyword == "FROM" else source_stages:
        if name.lower() in earlier_stages:
            stage.add_link(f"#{earlier_stages[name.lower()]}", offset)
    if keyword == "ENV":
        for name in instruction.parse_variable_names():
            stage.add_variable("env-set", name, offset)
    elif keyword in ("COPY", "ADD") and not source_stages:
        for path in operands[:-1]:
            if re.fullmatch(r"[\w./-]*\w\.\w+", path):
                candidate_paths = [path.lstrip("/"), f"../{path}", f"/{path}"]
                stage.add_link(targets.make_target(candidate_paths), offset)
    elif keyword == "CMD" and is_lambda and len(operands) == 1:
        handler = operands[0]
        stage.add_entry_point("handler", handler, offset, targets.make_handler_target(handler))
    elif keyword in ("CMD", "ENTRYPOINT"):
        for target in targets.iter_command_targets(" ".join(operands)):
            stage.add_link(target, offset)
