"""Statements, summaries and paths are rendered as literal text."""

MARKUP_STATEMENT = "\x1b[2J<b>x</b>\n# [a](http://b)"


def test_recall_output_escapes_control_characters(theory_project):
    theory_project.propose_claim(statement=MARKUP_STATEMENT)
    output = theory_project.run("theory", "recall").out
    assert "<b>x</b>" in output
    assert "\x1b" not in output
    assert "\n#" not in output


def test_theory_document_escapes_statement(theory_project):
    theory_project.propose_claim(statement=MARKUP_STATEMENT)
    document = theory_project.read(theory_project("theory", "render")["path"])
    assert r"\<b\>x\</b\> \# \[a\](http\://b)" in document


def test_theory_document_escapes_hash_in_directory_name(theory_project):
    for path in ("C#/pay.py", "F# tools/pay.py", "Q#/gone.py"):
        theory_project.write(path, f"def pay():\n    return {len(path) * path!r}\n")
        theory_project.propose_claim(subject=f"{path}#pay")
    (theory_project.root / "Q#/gone.py").unlink()
    theory_project("theory", "render")
    lines = theory_project.read(".orven/theory/THEORY.md").splitlines()
    headings = [line for line in lines if line.startswith("## ")]
    assert headings == ["## C\\#/pay.py", "## F\\# tools/pay.py", "## Q\\#/gone.py"]


def test_markdown_export_escapes_statement_and_summary(theory_project):
    evidence_id = theory_project.record_document("# <b>Big</b>")
    theory_project.propose_claim("--evidence", evidence_id, statement="[a](b)\n# c")
    document = theory_project.run("theory", "export", "--format", "markdown").out
    assert r"\[a\](b) \# c" in document
    assert r"\# \<b\>Big\</b\>" in document
