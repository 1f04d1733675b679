import subprocess
import sys
from pathlib import Path

import pytest

from viewer.sources.live import local


@pytest.fixture
def installation(tmp_path, monkeypatch):
    """HTCondor as the registry would describe it, and none on PATH or in the usual places."""
    root = tmp_path / "condor"
    (root / "bin").mkdir(parents=True)
    monkeypatch.setenv("PATH", ".")
    monkeypatch.delenv("CONDOR_CONFIG", raising=False)
    monkeypatch.setattr(local, "_registry_value", {"RELEASE_DIR": str(root)}.get)
    return root


def add_tool(folder, name):
    path = folder / (f"{name}.exe" if sys.platform == "win32" else name)
    path.touch(0o755)
    return path


def test_a_tool_comes_from_the_installation_and_never_the_current_folder(installation, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_tool(tmp_path, "condor_fetchlog")
    installed = add_tool(installation / "bin", "condor_fetchlog")
    assert local.find_tool("condor_fetchlog") == installed


def test_condor_config_val_knows_best(installation, tmp_path, monkeypatch):
    (installation / "log").mkdir()
    add_tool(installation / "bin", "condor_config_val")
    answer = subprocess.CompletedProcess([], 0, f"{tmp_path}\r\n".encode())
    monkeypatch.setattr(local.subprocess, "run", lambda *_, **__: answer)
    assert local.find_log_folder() == tmp_path


def test_the_registry_serves_where_the_tool_is_broken(installation):
    (installation / "log").mkdir()
    add_tool(installation / "bin", "condor_config_val")
    assert local.find_log_folder() == installation / "log"


def test_the_logs_of_a_tarball_are_found_from_its_configuration(installation, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "find_tool", lambda name: None)
    (tmp_path / "local" / "log").mkdir(parents=True)
    monkeypatch.setenv("CONDOR_CONFIG", str(Path(tmp_path, "etc", "condor_config")))
    assert local.find_log_folder() == tmp_path / "local" / "log"
