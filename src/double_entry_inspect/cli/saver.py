"""Save a served game's log when standard input closes, as it does however the server ends.

Its arguments are the game's file and, if that is temporary, the folder to remove afterwards.
"""

import shutil
import sys
from importlib import import_module
from pathlib import Path

from double_entry_inspect.authoring.play.session import open_session
from double_entry_inspect.cli.game import finish
from double_entry_inspect.errors import InputError, WorkflowError
from double_entry_inspect.text import printable


def main(game: str, *scratch: str) -> str | None:
    # Inspect loads while the game is played.
    import_module("double_entry_inspect.harness.run.replay")
    sys.stdin.buffer.read()
    file = Path(game)
    try:
        if file.exists() and (session := open_session(file)).log is None:
            finish(session, session.workflow(), file)
    except (InputError, WorkflowError, OSError) as error:
        return printable(f"double-entry serve: {error}\nThe moves are in {file}.")
    for folder in scratch:
        shutil.rmtree(folder)
    return None


if __name__ == "__main__":
    if complaint := main(*sys.argv[1:]):
        print(complaint, file=sys.stderr)
        sys.exit(2)
