import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from double_entry_inspect.errors import InputError
from double_entry_inspect.harness.research.attribution.download import fetch_who_and_when

LOG = b'{"history": []}\r\n'


def git(folder, *arguments, **options):
    settings = ["user.name=t", "user.email=t@example.com", "core.autocrlf=false"]
    command = ["git", "-C", str(folder), *(x for s in settings for x in ("-c", s)), *arguments]
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A repository on a loopback server, whose branch has moved on from the pinned commit."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    root = tmp_path / "remote"
    log = root / "Who&When" / "Hand-Crafted" / "1.json"
    log.parent.mkdir(parents=True)
    git(root, "init")
    for content in (LOG, b"{}"):
        log.write_bytes(content)
        git(root, "add", ".")
        git(root, "commit", "-m", "x")
    state = SimpleNamespace(up=True, root=root)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.upload_pack("advertisement", "--advertise-refs", body=b"")

        def do_POST(self):
            self.upload_pack("result", body=self.rfile.read(int(self.headers["Content-Length"])))

        def upload_pack(self, kind, *flags, body):
            if not state.up:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            command = ["git", "upload-pack", "--stateless-rpc", *flags, str(root)]
            env = {**os.environ, "GIT_PROTOCOL": "version=2"}
            done = subprocess.run(command, input=body, env=env, capture_output=True)
            return self.wfile.write(done.stdout)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/data"
        pinned = git(root, "rev-parse", "HEAD~").decode().strip()
        state.fetch = lambda: fetch_who_and_when(url, pinned, tmp_path / "cache")
        yield state
        server.shutdown()


def test_the_pinned_files_are_fetched_exactly_and_then_served_offline(remote):
    folder = remote.fetch()
    assert (folder / "Hand-Crafted" / "1.json").read_bytes() == LOG
    remote.up = False
    assert remote.fetch() == folder


@pytest.mark.parametrize("damage", [lambda log: log.write_text("{}"), lambda log: log.unlink()])
def test_a_damaged_cache_is_replaced(remote, damage):
    log = remote.fetch() / "Hand-Crafted" / "1.json"
    damage(log)
    remote.fetch()
    assert log.read_bytes() == LOG


def test_being_offline_says_what_to_do_and_leaves_nothing(remote, tmp_path):
    remote.up = False
    with pytest.raises(InputError, match=r"offline.*-T path="):
        remote.fetch()
    assert not list((tmp_path / "cache" / "who_and_when").iterdir())


def test_a_file_that_differs_from_the_commit_is_refused(remote):
    def stored(revision):
        name = git(remote.root, "rev-parse", f"{revision}:Who&When/Hand-Crafted/1.json").decode()
        return remote.root / ".git" / "objects" / name[:2] / name[2:40]

    pinned, other = stored("HEAD~"), stored("HEAD")
    pinned.unlink()
    pinned.write_bytes(other.read_bytes())
    with pytest.raises(InputError, match="Can't download"):
        remote.fetch()


def test_missing_git_is_named(remote, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="git is not installed"):
        remote.fetch()
