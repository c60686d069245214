"""The entry points and environment variables that each language's facts.scm finds."""

import pytest

from support.languages import parse_source


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("go", 'func main() { os.Getenv("PORT"); other.Get("NO") }'),
        ("rust", 'fn main() { std::env::var("PORT"); other::var("NO"); }'),
        ("java", 'class A { static void main(String[] a) { System.getenv("PORT"); g("NO"); } }'),
        (
            "csharp",
            'class A { static void Main() { Environment.GetEnvironmentVariable("PORT"); } }',
        ),
        ("c", 'int main() { getenv("PORT"); puts("NO"); }'),
        ("cpp", 'int main() { std::getenv("PORT"); }'),
    ],
)
def test_facts_exclude_similar_calls(language, source):
    facts = parse_source(language, source).links.facts
    expected = {("main", "MAIN"), ("env-read", "PORT")}
    assert {(fact.kind, fact.name.upper()) for fact in facts} == expected


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("ruby", "ENV['A']; ENV.fetch('B', 'x'); h['C']; run if __FILE__ == $0"),
        ("kotlin", 'fun main() { System.getenv("A"); System.getenv()["B"]; get("C") }'),
        (
            "swift",
            '@main struct M { let a = ProcessInfo.processInfo.environment["A"],'
            ' b = getenv("B"), c = d["C"] }',
        ),
        ("scala", 'object M extends App { sys.env("A"); sys.env.getOrElse("B", "x"); get("C") }'),
        ("bash", 'A=${A:-1}; C=2; main() { echo "$B $C $RANDOM $1"; }; main "$@"'),
    ],
)
def test_facts_include_each_form_of_env_read(language, source):
    facts = parse_source(language, source).links.facts
    assert sorted(fact.name for fact in facts if fact.kind == "env-read") == ["A", "B"]
    assert [fact.kind for fact in facts].count("main") == 1


def test_php_facts_include_getenv_and_superglobal():
    facts = parse_source("php", "<?php getenv('A'); $_ENV[\"B\"]; $other['C'];").links.facts
    assert [(fact.kind, fact.name) for fact in facts] == [("env-read", "A"), ("env-read", "B")]
