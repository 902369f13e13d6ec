import shutil
import subprocess

import jsbounds as jb
from commands import PROJECT
from jsbounds import provenance


def test_the_stamp_follows_the_checkout(tmp_path, monkeypatch):
    def git(*arguments):
        command = [
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            *arguments,
        ]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    def stamp():
        return provenance.stamp(provenance.environment())

    copy = shutil.copy(PROJECT / "lib/jsbounds/provenance.py", tmp_path)
    monkeypatch.setattr(provenance, "__file__", str(copy))
    assert stamp().startswith(f"Made by jsbounds {jb.__version__} with no commit, on 20")
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Someone else's project")
    assert "with no commit" in stamp()
    git("add", ".")
    git("commit", "-q", "-m", "Ours")
    assert f"at commit {git('rev-parse', 'HEAD')[:12]}, on" in stamp()
    (tmp_path / "provenance.py").write_text("changed")
    assert "with uncommitted changes" in stamp()
    assert stamp() in provenance.bibtex(provenance.environment())
    monkeypatch.setenv("PATH", "")
    assert "with no commit" in stamp()
