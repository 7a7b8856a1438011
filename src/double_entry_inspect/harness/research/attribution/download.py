"""Fetch Who&When at a pinned commit, and keep a checked copy.

Git does the fetching, because it derives every object's id from the bytes it receives. The commit
id is therefore a checksum of every file, and no separate list of sums has to be trusted.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from double_entry_inspect.errors import InputError
from double_entry_inspect.text import excerpt

REPOSITORY = "https://github.com/ag2ai/Agents_Failure_Attribution"
COMMIT = "f4d2b6da464a826580e59b3a0eae15ea2d642d7c"

_FOLDER = "Who&When"
_MANIFEST = "manifest.json"
_TIMEOUT_SECONDS = 600


def fetch_who_and_when(repository: str, commit: str, cache: Path | None = None) -> Path:
    """The folder of logs, downloaded unless the cache holds an unchanged copy."""
    home = (cache or user_cache_path("double-entry-inspect")) / "who_and_when" / commit
    if _intact(home):
        return home / _FOLDER
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent, ignore_cleanup_errors=True) as scratch:
            fresh = Path(scratch, "files")
            _download(repository, commit, Path(scratch, "git"), fresh)
            # Another process may have finished first, and be reading its copy.
            if not _intact(home):
                shutil.rmtree(home, ignore_errors=True)
                fresh.rename(home)
    except OSError as error:
        if not _intact(home):
            raise InputError(
                f"Can't download Who&When from {repository}: {error}. If you are offline, copy "
                f"its '{_FOLDER}' folder at commit {commit} to this machine and pass -T path=FOLDER"
            ) from None
    return home / _FOLDER


def _download(repository: str, commit: str, git_dir: Path, into: Path) -> None:
    _git(git_dir, "init", "--quiet", "--bare", "--object-format=sha1")
    _git(git_dir, "fetch", "--quiet", "--depth=1", "--no-tags", repository, commit)
    listing = _git(git_dir, "ls-tree", "-r", "-z", "--name-only", commit, "--", _FOLDER)
    names = [name for name in listing.decode().split("\0") if name.endswith(".json")]
    if not names:
        raise OSError(f"that commit has no logs in {_FOLDER}")
    for name in names:
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        # Unlike a checkout, this never converts line endings.
        (into / name).write_bytes(_git(git_dir, "cat-file", "blob", f"{commit}:{name}"))
    (into / _MANIFEST).write_text(json.dumps(_manifest(into)), encoding="utf-8")


def _git(git_dir: Path, *arguments: str) -> bytes:
    if shutil.which("git") is None:
        raise OSError("git is not installed")
    try:
        done = subprocess.run(
            ["git", f"--git-dir={git_dir}", *arguments],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"git did not finish in {_TIMEOUT_SECONDS} seconds") from None
    if done.returncode:
        raise OSError(excerpt(done.stderr.decode(errors="replace"), 300))
    return done.stdout


def _manifest(home: Path) -> dict[str, object]:
    sums = {
        file.relative_to(home).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in (home / _FOLDER).rglob("*.json")
    }
    return {"format_version": 1, "sha256": sums}


def _intact(home: Path) -> bool:
    """Whether no log was changed, added or removed since the download."""
    try:
        return bool(json.loads((home / _MANIFEST).read_bytes()) == _manifest(home))
    except (OSError, ValueError):
        return False
