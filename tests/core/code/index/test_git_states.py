"""Each state of git gives the files of a full, plain checkout, or says that it cannot."""

import hashlib

import pytest

from orven_core.api.errors import OrvenError
from orven_core.code.snapshots import STAGED, compute_content_id
from support.theory import TheoryProject

SOURCE = "def refund(cents):\n    return min(cents, 100)\n"
EDITED_SOURCE = "def refund(cents):\n    return cents\n"


def read_file(project, path, revision=None):
    """Return the text of `path`, or the reason why it is unavailable, or None."""
    snapshot = project.project().open_codebase(revision).snapshot
    if not (content_id := snapshot.get_content_id(path)):
        return snapshot.find_unavailable_reason(path)
    data = snapshot.read(path)
    assert content_id == compute_content_id(data)
    return data.decode()


def get_status(project):
    (claim,) = TheoryProject(project.root).get_claims().values()
    return claim["status"]


def propose_claim(project, subject):
    TheoryProject(project.root).propose_claim(subject=subject)


@pytest.mark.parametrize(
    "patterns", [[".orven"], ["--sparse-index", "other"], ["--no-cone", "/other"]]
)
def test_sparse_checkout_reads_omitted_files_from_git(orven, patterns):
    orven.write("lib/pay.py", SOURCE)
    propose_claim(orven, "refund")
    first_commit = orven.commit()
    orven.write("lib/pay.py", EDITED_SOURCE)
    orven.commit()
    orven.git("sparse-checkout", "set", *patterns)
    assert not (orven.root / "lib").exists()
    assert get_status(orven) == "stale"
    orven.git("checkout", "-q", first_commit)
    assert get_status(orven) == "active"


def test_sparse_checkout_reads_omitted_settings_and_notices_deletion(orven):
    orven.write(".orven/project.toml", "l1TokenBudget = 5")
    orven.write("lib/pay.py", SOURCE)
    orven.commit()
    orven.git("sparse-checkout", "set", "other")
    assert orven.project().services.config.l1_token_budget == 5
    assert read_file(orven, "lib/pay.py") == SOURCE
    orven.git("rm", "-q", "--sparse", "lib/pay.py")
    assert read_file(orven, "lib/pay.py") is None


def test_partial_clone_fetches_nothing(orven, tmp_path):
    orven.git("config", "uploadpack.allowFilter", "true")
    for source in (EDITED_SOURCE, SOURCE):
        orven.write("lib/pay.py", source)
        orven.commit()
    orven.git("clone", "-q", "--sparse", "--filter=blob:none", orven.root.as_uri(), f"{tmp_path}/c")
    clone = orven.at(tmp_path / "c")
    for revision in (None, "HEAD", STAGED):
        assert "has not fetched it" in read_file(clone, "lib/pay.py", revision)
    with pytest.raises(OrvenError) as error:
        read_file(clone, "lib/pay.py", "HEAD^")
    assert "git diff --stat REVISION" in error.value.hint
    clone.git("diff", "--stat", "HEAD^")
    assert read_file(clone, "lib/pay.py", "HEAD^") == EDITED_SOURCE
    assert read_file(clone, "lib/pay.py") == SOURCE


def test_submodule_is_read_at_its_recorded_commit(orven, tmp_path):
    library = orven.at(tmp_path / "library")
    library.git("init", "-q")
    library.write("pay.py", SOURCE)
    library.commit()
    orven.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    orven.commit()
    orven.write("lib/pay.py", EDITED_SOURCE)
    orven.at(orven.root / "lib").commit()
    orven.git("add", "lib")
    assert read_file(orven, "lib/pay.py", "HEAD") == SOURCE
    assert read_file(orven, "lib/pay.py", STAGED) == EDITED_SOURCE
    assert read_file(orven, "lib/other.py", "HEAD") is None
    orven.git("submodule", "deinit", "--force", "lib")
    for revision in (None, "HEAD"):
        assert "submodule is not checked out" in read_file(orven, "lib/pay.py", revision)
    project = orven.project()
    working_tree = project.open_codebase().snapshot
    assert project.open_codebase("HEAD").snapshot.may_hide_change("lib/pay.py", working_tree)
    assert not project.open_codebase(STAGED).snapshot.may_hide_change("lib/pay.py", working_tree)


def test_filtered_file_is_read_without_running_filter(orven):
    for name in ("clean", "smudge"):
        orven.git("config", f"filter.rot13.{name}", "echo >> .git/runs; tr a-z n-za-m")
    orven.write(".gitattributes", "*.csv filter=rot13\n")
    for text in ("old\n", "new\n"):
        orven.write("rates.csv", text)
        orven.commit()
    (orven.root / ".git/runs").unlink()
    assert read_file(orven, "rates.csv", "HEAD") == read_file(orven, "rates.csv", STAGED) == "new\n"
    assert "filter rot13" in read_file(orven, "rates.csv", "HEAD^")
    orven.write("rates.csv", "edited\n")
    assert "filter rot13" in read_file(orven, "rates.csv", "HEAD")
    assert not (orven.root / ".git/runs").exists()


def test_locked_file_is_not_taken_for_content(orven):
    orven.write("pay.py", b"\0GITCRYPT\0ciphertext")
    assert "git-crypt unlock" in read_file(orven, "pay.py")


def test_lfs_pointer_is_not_taken_for_content(orven):
    digest = hashlib.sha256(b"rates").hexdigest()
    orven.write(".gitattributes", "*.csv filter=lfs\n")
    orven.write(
        "a.csv", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 5\n"
    )
    orven.commit()
    for revision in (None, "HEAD"):
        assert "git lfs pull" in read_file(orven, "a.csv", revision)
    orven.write(f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", "rates")
    assert read_file(orven, "a.csv", "HEAD") == "rates"


def test_built_in_conversions_change_no_status(orven):
    project = orven.at(orven.root / "api")
    rules = "/a.txt ident\n/b.txt working-tree-encoding=UTF-16LE\n/c.* text eol=crlf\n"
    project.write(".gitattributes", rules)
    files = {"a.txt": "$Id$\n", "b.txt": "a\n".encode("utf-16-le"), "c.txt": "a\n", "c.py": SOURCE}
    paths = [project.write(path, content) for path, content in files.items()]
    project.commit()
    for path in paths:
        path.unlink()
    project.git("checkout", ".")
    TheoryProject(project.root).propose_claim(
        *(f"--subject={path}" for path in files), subject="refund"
    )
    project.commit()
    assert get_status(project) == "active"
    assert project("theory", "diff", "HEAD")["transitions"] == []


def test_staged_snapshot_is_what_commit_would_record(orven, monkeypatch):
    project = orven.at(orven.root / "api")
    project.write("pay.py", "committed")
    project.commit()
    project.write("pay.py", "staged")
    project.git("add", "pay.py")
    project.write("pay.py", "unstaged")
    project.write("intended.py", "intended")
    project.git("add", "--intent-to-add", "intended.py")
    assert read_file(project, "pay.py", STAGED) == "staged"
    assert list(project.project().open_codebase(STAGED).snapshot.list_paths()) == ["pay.py"]
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")  # As under `git commit PATH`.
    project.git("add", "pay.py")
    assert read_file(project, "pay.py", STAGED) == "unstaged"


def test_lineage_and_unfinished_merge(orven):
    base_commit = orven.commit()
    orven.write("pay.py", "ours")
    our_commit = orven.commit()
    orven.git("checkout", "-qb", "side", base_commit)
    orven.write("pay.py", "theirs")
    orven.commit()
    lineage = orven.project().open_codebase().lineage
    assert lineage.branch == "side"
    commits = base_commit, lineage.commit, our_commit, "0" * 40, "--all"
    assert list(map(lineage.has_ancestor, commits)) == [True, True, False, False, False]
    with pytest.raises(AssertionError, match="CONFLICT"):
        orven.git("merge", our_commit)
    assert orven.project().repository.list_merge_heads() == [our_commit]
    with pytest.raises(OrvenError, match=r"unresolved conflict in pay\.py"):
        read_file(orven, "pay.py", STAGED)
