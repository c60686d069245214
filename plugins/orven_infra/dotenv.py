"""Sample env files, such as .env.example. Real env files are never read."""

import re

from orven_infra.resource_builder import ResourceBuilder

# A quoted value or a PEM block may span lines, which must not be parsed as more assignments.
ASSIGNMENT_PATTERN = re.compile(
    rb"""(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*"""
    rb"""("(?:[^"\\]|\\[\s\S])*"|'[^']*'|`[^`]*`"""
    rb"""|-----BEGIN [^-]*-----[^#]*?-----END .*-----|[^\r\n]*)"""
)
UNPARSED_ASSIGNMENT_PATTERN = re.compile(rb"(?m)^[^#\n]*[=:]")


def read_assignments(builder: ResourceBuilder) -> None:
    """Add a resource to `builder` for each variable that the file assigns."""
    for match in ASSIGNMENT_PATTERN.finditer(builder.source):
        name, value = (group.decode("utf-8", "backslashreplace") for group in match.groups())
        resource = builder.add(name, match.start(1), match.end(), name, value.rstrip().splitlines)
        resource.add_variable("env-set", name, match.start(1))
    unparsed_text = ASSIGNMENT_PATTERN.sub(b"", builder.source)
    builder.is_malformed = bool(UNPARSED_ASSIGNMENT_PATTERN.search(unparsed_text))
