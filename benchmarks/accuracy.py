"""Print the accuracy page's figures for entries and final messages.

Usage: python benchmarks/accuracy.py [--judge MODEL]

With a judge, only the test parts are measured. It takes about 350 requests.
"""

import argparse
from pathlib import Path

import accuracy_entries
import accuracy_messages

CORPUS = Path(__file__).parents[1] / "corpus"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--judge", metavar="MODEL")
    judge = parser.parse_args().judge
    for part in ("test",) if judge else ("test", "dev"):
        print(f"\nentries/{part}")
        figures = accuracy_entries.measure(CORPUS / "entries" / part, judge)
        print(*accuracy_entries.table(*figures), sep="\n")
        print(f"\nmessages/{part}")
        print(*accuracy_messages.measure(CORPUS / "messages" / part, judge).lines(), sep="\n")


if __name__ == "__main__":
    main()
