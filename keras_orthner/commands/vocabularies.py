"""`orthner vocabularies`: lists the standard vocabularies, or installs them."""

from __future__ import annotations

import argparse

from keras_orthner.commands.shell import harmless, say
from keras_orthner.errors import OrthnerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="[install]")
    summary = "Download the current releases from their publishers, and index them."
    actions.add_parser("install", help=summary, description=summary).add_argument(
        "names",
        nargs="*",
        type=str.lower,
        metavar="NAME",
        help="disease, chemical, gene, species or cell_line (default: all)",
    )


def run(arguments: argparse.Namespace) -> None:
    from keras_orthner.linking.linker import require_scipy
    from keras_orthner.linking.publishers.installing import install, releases_of
    from keras_orthner.linking.store import VARIABLE, find_tables, installed_folder, named_folder
    from keras_orthner.linking.tables import VOCABULARIES

    folder, known = named_folder(), list(VOCABULARIES.values())
    if arguments.action:
        if unknown := [name for name in arguments.names if name not in known]:
            choice = ", ".join(known)
            raise OrthnerError(f"There is no vocabulary {unknown[0]!r}. Choose from {choice}.")
        require_scipy()  # before the downloads
        install(dict.fromkeys(arguments.names or known), say)
        if folder:
            say(f"note: linking uses {folder} instead, as long as {VARIABLE} is set.")
        return
    tables = find_tables(folder)
    print(harmless(f"In {folder or installed_folder()}" + (f", by {VARIABLE}:" if folder else ":")))
    for label, name in VOCABULARIES.items():
        state = "not installed"
        if label in tables:
            releases = ("{} {} ({})".format(*release) for release in releases_of(tables[label]))
            state = "; ".join(releases) or "present, with no record of its version"
        print(harmless(f"  {name:<10} {state}"))
