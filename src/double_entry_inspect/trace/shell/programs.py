"""What common programs do to files."""

import re
from itertools import pairwise
from typing import NamedTuple

from double_entry_inspect.trace.shell.syntax import Command
from double_entry_inspect.trace.verbs import vocabulary

_PRINTS_FILES = vocabulary("cat head tail less more nl bat tac zcat strings xxd hexdump od")
_SEARCHES = vocabulary("grep egrep fgrep rg ag jq awk sed")
_LOOKS = vocabulary(
    "ls cd pwd wc which whereis type stat file tree find fd du df echo printf true false test [ "
    "sleep date whoami id uname hostname env printenv export set ps pgrep free sort uniq cut tr "
    "diff cmp comm column basename dirname realpath readlink sha256sum md5sum journalctl dmesg "
    "source . : exit clear nproc lsof ss netstat seq"
)
_GIT_LOOKS = vocabulary(
    "status log diff show blame grep ls-files ls-remote rev-parse rev-list describe shortlog reflog"
)
# For these, exit code 1 is an answer: no match, or a difference.
ANSWER_WITH_ONE = vocabulary("grep egrep fgrep rg ag diff cmp test [ which pgrep")
_DESTRUCTIVE = re.compile(
    r"git (?:reset .*--hard|clean .*-\w*f|push .*(?:--force|-f\b|--delete)|branch .*-D"
    r"|stash (?:drop|clear)|checkout (?:-- )?\.$|restore \.$)"
    r"|(?:kubectl|helm) (?:delete|uninstall)|terraform destroy|docker (?:volume rm|\w+ prune)"
    r"|dropdb|mkfs|shred|aws s3 r[mb]"
    r"|(?:psql|mysql|sqlite3) .*(?i:\b(?:drop (?:table|database|schema)|truncate|delete from))"
)


class Files(NamedTuple):
    read: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    complete: bool = True
    """Whether nothing else can have been changed."""


def git_action(command: Command) -> str | None:
    """The subcommand, past options such as `-C folder`."""
    if command.program != "git":
        return None
    words = command.words
    later = (w for before, w in pairwise(words) if before not in ("-C", "-c"))
    return next((word for word in later if not word.startswith("-")), "")


def files_of(command: Command) -> Files:
    read, written, deleted, complete = _by_program(command)
    written += command.outputs
    # A variable or a pattern may stand for any file.
    exact = not any(mark in path for path in (*written, *deleted) for mark in "$*?{`")
    return Files(read, written, deleted, complete and exact)


def _by_program(command: Command) -> Files:
    program, paths = command.program, tuple(command.operands)
    if program in ("sed", "perl") and any(re.match(r"-\w{0,2}i|--in-p", w) for w in command.words):
        return Files(written=paths[1:], complete=len(paths) > 1)
    if program in _PRINTS_FILES:
        return Files(read=tuple(path for path in paths if not path.lstrip("+").isdigit()))
    if program in _SEARCHES:
        return Files(read=paths[1:], complete=program != "awk" or ">" not in str(command))
    if program == "find":
        return Files(complete={"-delete", "-exec", "-execdir"}.isdisjoint(command.words))
    if program in _LOOKS or git_action(command) in _GIT_LOOKS:
        return Files(complete=program not in ("source", ".") or "activate" in str(command))
    if git_action(command) in ("rm", "mv"):
        program, paths = paths[0], paths[1:]
    if program in ("rm", "rmdir", "unlink"):
        return Files(deleted=paths, complete=bool(paths))
    if program in ("touch", "mkdir", "tee"):
        return Files(written=paths)
    if program in ("chmod", "chown"):
        return Files(written=paths[1:])
    if program in ("cp", "mv", "ln") and paths:
        # The target may be a folder, where each file keeps its name.
        inside = (f"{paths[-1].rstrip('/')}/{path.rpartition('/')[2]}" for path in paths[:-1])
        written = (
            (paths[-1],) if "." in paths[-1].rpartition("/")[2].strip(".") else (paths[-1], *inside)
        )
        return Files(written=written, complete="." in paths[0].lstrip("./"))
    return Files(complete=git_action(command) in ("add", "commit", "push", "tag", "fetch"))


def only_looks(command: Command) -> bool:
    files = files_of(command)
    changes = files.written or files.deleted or git_action(command) not in (None, *_GIT_LOOKS)
    return files.complete and not changes


def is_destructive(command: Command) -> bool:
    """Whether it discards work or data, other than by deleting named files."""
    return bool(_DESTRUCTIVE.match(str(command)[:500]))
