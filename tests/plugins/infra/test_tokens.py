"""The tokens that the fingerprint of an infrastructure resource hashes."""

import pytest

from support.infra_samples import (
    CLOUDFORMATION,
    COMPOSE,
    DOCKERFILE,
    INFRA_LANGUAGES,
    KUBERNETES,
    TERRAFORM,
)

EDIT_PARAMETERS = ("language_name", "text", "name", "old_text", "new_text")


def tokenize_resources(language_name, text, name):
    """Return the tokens of each resource in `text` whose name contains `name`."""
    language, source = INFRA_LANGUAGES[language_name], text.encode()
    definitions = language.parse("f", source).definitions
    matches = [definition for definition in definitions if name in definition.name]
    assert matches, f"no resource name contains {name!r}"
    return language.tokens("f", source, matches)


@pytest.mark.parametrize(
    EDIT_PARAMETERS,
    [
        ("yaml", COMPOSE, "web", '"shop:1"', "shop:1  # pinned"),
        ("yaml", COMPOSE, "web", ' ["80"]', "\n      - '80'"),
        ("yaml", COMPOSE, "web", "<<: *shared", "restart: always"),
        ("yaml", COMPOSE, "web", "  web:", "  webshop:"),
        ("yaml", KUBERNETES, "Secret", "name: keys", "name: others"),
        ("terraform", TERRAFORM, "names", '"b c"]', '\n  "b c", # last\n]'),
        ("terraform", TERRAFORM, "queue", '"jobs"', '"work"'),
        ("dockerfile", DOCKERFILE, "build", " \\\n  # between the lines\n ", ""),
        ("dockerfile", DOCKERFILE, "build", "AS build", "as builder"),
        ("dockerfile", DOCKERFILE, "image", '", "', '","'),
        ("env-sample", "A=1\n", "A", "1", "1  "),
    ],
)
def test_tokens_ignore_cosmetic_edit(language_name, text, name, old_text, new_text):
    assert old_text in text
    edited_tokens = tokenize_resources(language_name, text.replace(old_text, new_text), name)
    assert edited_tokens == tokenize_resources(language_name, text, name)


@pytest.mark.parametrize(
    EDIT_PARAMETERS,
    [
        ("yaml", COMPOSE, "web", '"80"', "80"),
        ("yaml", COMPOSE, "web", "restart: always", "restart: never"),
        ("yaml", COMPOSE, "web", "      PASSWORD", "    PASSWORD"),
        ("yaml", KUBERNETES, "Hook", "text: |", "text: |-"),
        ("yaml", CLOUDFORMATION, "Queue", "!Ref Stage", "Stage"),
        ("terraform", TERRAFORM, "names", "b c", "b  c"),
        ("terraform", TERRAFORM, "queue", "} x", "}  x"),
        ("terraform", TERRAFORM, "queue", "aws_sqs_queue", "gcp_queue"),
        ("dockerfile", DOCKERFILE, "build", "3.12", "3.13"),
        ("dockerfile", DOCKERFILE, "build", "FROM nothing", "FROM  nothing"),
        ("dockerfile", DOCKERFILE, "image", '["run", "a b"]', "run a b"),
        ("env-sample", "A=1\n", "A", "1", "2"),
    ],
)
def test_tokens_change_after_semantic_edit(language_name, text, name, old_text, new_text):
    assert old_text in text
    edited_tokens = tokenize_resources(language_name, text.replace(old_text, new_text), name)
    assert edited_tokens != tokenize_resources(language_name, text, name)


@pytest.mark.parametrize(
    ("language_name", "text", "expected_tokens"),
    [
        (
            "yaml",
            "services:\n  a: {ports: [80], image: !Ref b}\n",
            ["{", ":image", '!Ref"b', ":ports", "[", "=80", "end", "end"],
        ),
        (
            "terraform",
            'variable "a" { b = ["c",] }\n',
            ["variable", "{", "b", "=", "[", '"c"', "]", "}"],
        ),
        (
            "dockerfile",
            'ARG B\nfrom c AS a\nCMD ["d","e"]\nRUN <<F\ng\nF\n',
            ["\nARG", "B", "\nFROM", "c", "\nCMD", '["d", "e"]', "\nRUN", "<<F", "\n g", "\n F"],
        ),
        ("pyproject", '[project.scripts]\na = "p:m [x]"\n', ["p:m", "[x]"]),
        ("env-sample", 'a="b\nc"\n', ['"b', 'c"']),
    ],
)
def test_tokens_match_stored_format(language_name, text, expected_tokens):
    """Claims store hashes of these tokens, so their exact values are a file format."""
    assert tokenize_resources(language_name, text, "a") == [expected_tokens]
