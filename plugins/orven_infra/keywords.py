"""Selects the text of a resource that search may index.

Any value may be a secret, so a value is indexed only if its key is listed here.
"""

import posixpath
import re
from collections.abc import Iterator

from orven_infra.targets import SCRIPT_PATTERN

# Matches lower case, camelCase and PascalCase. An upper-case key is the name of a variable.
DESCRIPTIVE_KEY_PATTERN = re.compile(
    r"[Tt]ype|[Kk]ind|[Ii]mage|[Dd]escription|[Hh]andler|[Rr]untime|[Ee]ngine|[Pp]ath|[Mm]ethod"
    r"|[Aa]ctions?|[Ss]chedule|http|httpApi|ports"
)
# A container concatenates the first three, in this order, to one command line.
COMMAND_KEYS = ("entrypoint", "command", "args", "test")
# The keys nested under these are user-defined, so they do not show that a value is safe to index.
FREE_FORM_KEY_PATTERN = re.compile(
    r"(?i)env(?:ironment\w*|_\w+)?|\w*(?:variables|settings|parameters|secrets)"
    r"|(?:string|binary)?data|default|annotations"
)

# Group 1 is a word. Any other match is a redirection or, in group 2, a control operator.
SHELL_TOKEN_PATTERN = re.compile(
    r"""((?:"(?:\\.|[^"\\])*"?|'[^']*'?|`[^`]*`?|\$\([^)]*|\\.|[^\s;&|<>])+)"""
    r"|[<>]+&?|(&&|&(?!\S)|[|;\n])"
)
# The name of a long option, or of a variable that is assigned or expanded.
NAME_PATTERN = re.compile(r"--([\w-]+)(?:=|$)|([A-Z_][A-Z\d_]*)=[^=]|\$\{?([A-Z_][A-Z\d_]*)\b")
PROGRAM_PATTERN = re.compile(r"[\w./+-]+")
PACKAGE_PATTERN = re.compile(r"(@?[\w./+-]+)(?:[=<>~@[][^:]*)?")
CREDENTIAL_OPTION_PATTERN = re.compile(r"-[pu]|--.*(?:auth|key|otp|pass|secret|token|user).*")
# The next operand of each of these is a program.
WRAPPERS = {
    *("CMD", "CMD-SHELL", "!", "do", "elif", "else", "if", "then", "until", "while"),
    *("cross-env", "dumb-init", "env", "exec", "nohup", "npx", "sudo", "time", "tini", "xargs"),
}
SHELLS = {"ash", "bash", "dash", "sh", "zsh"}
PACKAGE_MANAGERS = {
    *("apk", "apt", "apt-get", "brew", "bun", "bundle", "cargo", "composer", "conda", "dnf"),
    *("dotnet", "gem", "go", "microdnf", "npm", "pip", "pip3", "pipx", "pnpm", "poetry", "uv"),
    *("yarn", "yum", "zypper"),
}


def iter_command_keywords(command: str, has_program: bool = True) -> Iterator[str]:
    """Yield the programs, scripts and packages in `command`, and its option and variable names.

    No other argument is yielded, because a secret can be in any position. Without `has_program`,
    `command` is the arguments of a program that is named elsewhere.
    """
    words = [] if has_program else [""]
    for word, operator in SHELL_TOKEN_PATTERN.findall(command):
        if operator:
            yield from _iter_simple_command_keywords(words)
            words = []
        elif word:
            words.append(word[1:-1] if word[0] == word[-1] in "\"'" else word)
    yield from _iter_simple_command_keywords(words)


def _iter_simple_command_keywords(words: list[str]) -> Iterator[str]:
    program: str | None = None
    expects_packages = False
    for previous_word, word in zip(["", *words], words, strict=False):
        if name := NAME_PATTERN.match(word):
            yield "".join(name.groups(""))
        if word.startswith("-") or CREDENTIAL_OPTION_PATTERN.fullmatch(previous_word):
            continue
        if program in SHELLS and re.fullmatch(r"-[a-z]*c", previous_word):
            yield from iter_command_keywords(word)
        elif program is None or (program.startswith("python") and previous_word == "-m"):
            yield from filter(PROGRAM_PATTERN.fullmatch, [word])
            if word not in WRAPPERS and "=" not in word:
                program = posixpath.basename(word)
        elif program in PACKAGE_MANAGERS and (package := PACKAGE_PATTERN.fullmatch(word)):
            if expects_packages or posixpath.basename(previous_word) in (program, "run"):
                yield package[1]
            expects_packages = expects_packages or word in ("add", "install")
        elif SCRIPT_PATTERN.fullmatch(word):
            yield word
