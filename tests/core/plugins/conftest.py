"""A directory of installed plugins, which a test can change."""

import shutil
import sys

import pytest


class SitePackages:
    """A directory in which plugin distributions can be installed without pip."""

    def __init__(self, directory):
        self.directory = directory

    def install_plugin(self, name, group, source, version="1"):
        self._write_metadata(name, group, version, f"orven_plugin_{name}.py,,\n")
        (self.directory / f"orven_plugin_{name}.py").write_text(source)

    def install_editable(self, name, group, files):
        """Install a package that has `files`, as `pip install -e` would. Return its directory."""
        self._write_metadata(name, group, "1", "")
        (package := self.directory / f"orven_plugin_{name}").mkdir()
        for file_name, text in files.items():
            (package / file_name).write_text(text)
        return package

    def uninstall_plugin(self, name):
        module_name = f"orven_plugin_{name}"
        sys.modules.pop(module_name, None)
        sys.path_importer_cache.clear()
        (self.directory / f"{module_name}.py").unlink(missing_ok=True)
        shutil.rmtree(self.directory / module_name, ignore_errors=True)
        for dist_info in self.directory.glob(f"{module_name}-*"):
            shutil.rmtree(dist_info)

    def _write_metadata(self, name, group, version, record):
        self.uninstall_plugin(name)
        module_name = f"orven_plugin_{name}"
        dist_info = self.directory / f"{module_name}-{version}.dist-info"
        dist_info.mkdir()
        (dist_info / "METADATA").write_text(f"Name: orven-plugin-{name}\nVersion: {version}\n")
        (dist_info / "entry_points.txt").write_text(f"[orven.{group}]\n{name} = {module_name}\n")
        (dist_info / "RECORD").write_text(record)


@pytest.fixture
def site(tmp_path, monkeypatch, orven):
    """A `SitePackages` on the import path of this process and of its children."""
    directory = tmp_path / "site"
    directory.mkdir()
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setenv("PYTHONPATH", str(directory))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    orven.write("a.py", "def a():\n    return 1\n")
    orven.write("b.lines", "some text")
    yield SitePackages(directory)
    for name in [name for name in sys.modules if name.startswith("orven_plugin_")]:
        del sys.modules[name]
