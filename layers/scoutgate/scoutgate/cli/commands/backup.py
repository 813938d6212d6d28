"""`scoutgate backup` and `scoutgate restore`."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from scoutgate.cli.failures import CommandError, Exit
from scoutgate.cli.home import local_home
from scoutgate.cli.inputs import STDIN, argument, confirm, yes_flag
from scoutgate.cli.session import session_of, show


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read."""
    import tempfile

    try:
        with tempfile.TemporaryDirectory(prefix=".scoutgate-", dir=folder) as scratch:
            (draft := Path(scratch, "backup")).touch(0o600)
            yield draft
    except OSError as error:
        raise CommandError(Exit.OTHER, f"Cannot write in {folder}: {error.strerror}.") from None


def _contents(report: dict[str, Any]) -> str:
    return ", ".join(f"{kind}: {report[kind]}" for kind in ("connections", "combos", "keys"))


def backup(
    context: typer.Context,
    file: Annotated[str, argument("Where to write it, or - for standard output.", "FILE")],
    force: Annotated[bool, typer.Option("--force", "-f", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy this machine's data, credentials included, to one file. A server may go on serving."""
    from scoutgate.store import sqlite_backup

    session, path = session_of(context), Path(file).expanduser().resolve()
    home = local_home(session.url, "backup")
    with home.explaining_errors():
        if not home.database.is_file():
            raise CommandError(
                Exit.NOT_FOUND, f"There is no data in {home.path}.", advice=["Check SCOUTGATE_HOME."]
            )
    if file == STDIN:
        if session.robot or sys.stdout.isatty():
            raise CommandError(
                Exit.USAGE, "A backup is binary. Name a file, or redirect it without a terminal."
            )
    elif path.is_dir() or home.owns(path):
        raise CommandError(
            Exit.USAGE, f"{file} is a folder, or one of Scoutgate's own files. Name a new file."
        )
    elif path.exists() and not (force and path.is_file()):
        raise CommandError(Exit.CONFLICT, f"{file} exists.", advice=["Name a new file, or pass --force."])
    with _draft_in(home.path if file == STDIN else path.parent) as draft:
        sqlite_backup.snapshot(home.database, draft)
        report = {"file": str(path), "bytes": draft.stat().st_size, **sqlite_backup.verify(draft)}
        with draft.open("r+b") as copy:
            if file == STDIN:
                shutil.copyfileobj(copy, sys.stdout.buffer)
                return
            os.fsync(copy.fileno())
        draft.replace(path)
    show(context, report, lambda _: [f"Wrote {file} ({_contents(report)}). It holds vendors' credentials."])


def restore(
    context: typer.Context,
    file: Annotated[str, argument("A backup, or - for standard input.", "FILE")],
    yes: Annotated[bool, yes_flag()] = False,
) -> None:
    """Replace this machine's data with a backup. The server must be stopped."""
    from scoutgate.cli.server.presence import Presence
    from scoutgate.store import sqlite_backup

    session, path = session_of(context), Path(file).expanduser()
    home = local_home(session.url, "restore")
    if file != STDIN and home.owns(path.resolve()):
        raise CommandError(Exit.USAGE, f"{file} is one of Scoutgate's own files, not a backup.")
    home.prepare()
    presence = Presence(home)
    if presence.is_claimed():
        advice = ["First run: scoutgate server stop"]
        raise CommandError(Exit.CONFLICT, f"A server is running on {home.path}.", advice=advice)
    # The claim keeps a server from starting meanwhile.
    with presence.claimed(), _draft_in(home.path) as draft:
        if file == STDIN:
            with (path := draft).open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        report = {"home": str(home.path), **sqlite_backup.verify(path)}
        if home.database.exists() and not yes:
            question = f"Replace all the data in {home.path} with the backup ({_contents(report)})?"
            confirm(question, can_ask=not session.robot and file != STDIN)
        sqlite_backup.restore(path, home.database)
    show(context, report, lambda _: [f"Restored {home.path} ({_contents(report)})."])
