import re
import shutil
import subprocess

import yaml

import jsbounds as jb
from commands import PROJECT
from jsbounds import provenance
from jsbounds.book import sources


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

    (tmp_path / "lib/jsbounds").mkdir(parents=True)
    copy = shutil.copy(PROJECT / "lib/jsbounds/provenance.py", tmp_path / "lib/jsbounds")
    monkeypatch.setattr(provenance, "__file__", str(copy))
    assert stamp().startswith(
        f"Made by jsbounds {jb.__version__} with no commit, as it is installed"
    )
    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Someone else's project")
    assert "with no commit" in stamp()
    git("add", ".")
    git("commit", "-q", "-m", "Ours")
    assert f"at commit {git('rev-parse', 'HEAD')[:12]}, on" in stamp()
    (tmp_path / "lib/jsbounds/provenance.py").write_text("changed")
    assert "with uncommitted changes" in stamp()
    assert stamp() in provenance.bibtex(provenance.environment())
    git("config", "core.repositoryformatversion", "99")
    assert "with no commit, as git refuses to read its folder" in stamp()
    monkeypatch.setenv("PATH", "")
    assert "with no commit, as git is not installed" in stamp()


def test_the_stamp_tells_edited_chapters_from_a_copy(tmp_path, monkeypatch):
    shutil.copytree(PROJECT / "chapters", tmp_path / "chapters")
    shutil.copy(PROJECT / "_toc.yml", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "edited" not in provenance.stamp(sources.record())
    (tmp_path / "chapters/setup.md").write_text("# Mine")
    assert "from chapters that were edited outside it" in provenance.stamp(sources.record())


def test_the_bibtex_has_the_title_and_version_of_the_citation_file():
    citation = yaml.safe_load((PROJECT / "CITATION.cff").read_bytes())
    entries = re.sub("[{}]", "", " ".join(provenance.bibtex(provenance.environment()).split()))
    assert f"title = {citation['title']}, version = {citation['version']}," in entries
    assert f"title = {citation['preferred-citation']['title']}," in entries
