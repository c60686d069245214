"""`orven theory review`, on a terminal and without one."""

import os
import select
import subprocess
import sys
import time

import pytest

from support.claim_edits import apply_edits

termios = pytest.importorskip("termios")

MENU_TEXT = "q quit"
ERASE_LINE_KEY = "\x15"
TIMEOUT_SECONDS = 60


class ReviewTerminal:
    """`orven theory review`, running on a pseudo-terminal."""

    def __init__(self, project):
        self.output = self._unmatched_output = ""
        self._master_fd, self._slave_fd = os.openpty()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "orven_cli", "theory", "review"],
            cwd=project.root,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "120", "LINES": "40"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._slave_fd),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._master_fd)
        os.close(self._slave_fd)

    def wait_for_text(self, text):
        """Wait until `text` appears after the previous match."""
        self._read_until(lambda: text in self._unmatched_output)
        self._unmatched_output = self._unmatched_output.partition(text)[2]

    def wait_for_menu(self):
        self.wait_for_text(MENU_TEXT)
        # Input is discarded until the program has left canonical mode to read a key.
        self._read_until(lambda: not termios.tcgetattr(self._slave_fd)[3] & termios.ICANON)

    def wait_for_exit(self):
        return self._process.wait(TIMEOUT_SECONDS)

    def send_keys(self, keys):
        os.write(self._master_fd, keys.encode())

    def select_action(self, key):
        self.wait_for_menu()
        self.send_keys(key)

    def answer_prompt(self, prompt, text):
        """Wait for `prompt`, and replace its default answer with `text`."""
        self.wait_for_text(prompt)
        self.send_keys(f"{ERASE_LINE_KEY}{text}\n")

    def _read_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.output
            if select.select([self._master_fd], [], [], 0.01)[0]:
                text = os.read(self._master_fd, 65536).decode(errors="replace")
                self.output += text
                self._unmatched_output += text


def test_review_records_action_of_each_key(review_project):
    markup_statement = "A \x1b[2J[red]true."
    for statement in (markup_statement, "B.", "C.", "D.", "E.", "F."):
        review_project.propose_claim(statement=statement)
    review_project.commit()
    review_project.edit("pay.py", "max(remaining, 0)", "max(0, remaining)")
    with ReviewTerminal(review_project) as terminal:
        terminal.wait_for_text("-    return max(remaining, 0)")
        terminal.wait_for_text("+    return max(0, remaining)")
        terminal.select_action("y")
        terminal.select_action("w")
        terminal.answer_prompt("New statement: ", "Better words.")
        terminal.select_action("n")
        terminal.answer_prompt("Why", "It never held.")
        terminal.select_action("r")
        terminal.answer_prompt("Why", "")
        terminal.select_action("p")
        terminal.answer_prompt("In place of", "nowhere")
        terminal.wait_for_text("error:")
        terminal.select_action("p")
        terminal.answer_prompt("In place of", "fee")
        terminal.select_action("s")
        terminal.wait_for_text("Still stale or proposed: 1.")
        assert terminal.wait_for_exit() == 0
    assert "\x1b[2J" not in terminal.output
    assert "[red]true." in terminal.output
    claims = review_project.get_claims("statement")
    states = {statement: claim["closed"] or claim["status"] for statement, claim in claims.items()}
    assert states == {
        markup_statement: "active",
        "B.": "superseded",
        "Better words.": "active",
        "C.": "refuted",
        "D.": "retired",
        "E.": "active",
        "F.": "stale",
    }
    assert "It never held." in claims["C."]["reason"]
    assert claims["E."]["subjects"][0]["selector"] == "pay.py#fee"


def test_review_affirms_all_annotation_changes_with_one_key(orven):
    source = "def f(a: int):\n    return a\n"
    cases = [(f"{name}.py#f", source, "int", "float", "unchanged") for name in "ab"]
    cases.append(("c.py#f", source, "int):\n    return", "float):\n    return 1 +", "unchanged"))
    claims = apply_edits(orven, cases)
    assert claims["a.py#f"]["reason"] == "only type annotations changed in a.py#f"
    with ReviewTerminal(orven) as terminal:
        terminal.select_action("t")
        terminal.wait_for_text("Affirmed 2 claims.")
        terminal.select_action("q")
        assert terminal.wait_for_exit() == 0
    (stale_claim,) = orven("theory", "recall", "--status", "stale")["claims"]
    assert stale_claim["statement"] == "c.py#f"


def test_reword_edits_old_statement_keeping_conditions(review_project):
    if "GNU" not in pytest.importorskip("readline").__doc__:
        pytest.skip("needs GNU readline")
    options = ("--attested-for", "30d", "--expires", "1y", "--local")
    review_project.propose_claim(*options, statement="Never negative")
    with ReviewTerminal(review_project) as terminal:
        terminal.select_action("w")
        terminal.wait_for_text("New statement: Never negative")
        terminal.send_keys(", even in cents.\n")
        terminal.wait_for_text("No claim is stale or proposed.")
    claim = review_project.get_claims("statement")["Never negative, even in cents."]
    assert (claim["status"], claim["conditions"], claim["local"]) == (
        "active",
        ["attested:30d"],
        True,
    )


def test_review_does_not_affirm_code_changed_after_display(review_project):
    claim_id = review_project.propose_claim()
    review_project.edit("pay.py", "max(", "min(")
    with ReviewTerminal(review_project) as terminal:
        terminal.wait_for_text("return min(")
        terminal.wait_for_menu()
        review_project.edit("pay.py", "min(", "pow(")
        terminal.send_keys("y")
        terminal.wait_for_text("nothing was recorded")
        terminal.wait_for_text("return pow(")
        terminal.select_action("q")
        assert terminal.wait_for_exit() == 0
    assert review_project.get_status(claim_id) == "stale"


def test_review_diff_starts_at_last_active_commit(review_project):
    review_project.propose_claim("--test", "test_never_negative")
    review_project.record_outcome("pass")
    review_project.commit()
    review_project.edit("pay.py", "remaining", "left")
    review_project.record_outcome("pass")
    last_active_commit = review_project.commit()
    review_project.git("mv", "pay.py", "money.py")
    for old, new in (("max(", "min("), (", 0)", ", 1)"), (", 1)", ", 2)")):
        review_project.edit("money.py", old, new)
        review_project.commit()
    (item,) = review_project("theory", "review")["items"]
    (subject,) = item["subjects"]
    assert (subject["selector"], subject["commit"]) == ("money.py#refund", last_active_commit)
    assert subject["lines"][-2:] == ["-    return max(left, 0)", "+    return min(left, 2)"]


def test_review_reports_empty_queue(review_project):
    assert review_project.run("theory", "review").out == "No claim is stale or proposed.\n"


def test_review_without_terminal_only_lists_claims(review_project):
    review_project.propose_claim(statement="Gone.", subject="fee")
    review_project.propose_claim("--test", "test_never_negative", statement="Untested.")
    review_project.commit()
    review_project.write("pay.py", review_project.read("pay.py").partition("def fee")[0])
    output = review_project.run("theory", "review").out
    assert output.index("pay.py#fee: missing") < output.index("pay.py#refund: unchanged")
    assert "-def fee(total):" in output
    assert review_project("theory", "review", "--limit", 1)["omitted"] == 1
    assert review_project.git("status", "--porcelain") == "M pay.py"
