"""Request history in SQLite."""

import sqlite3
from collections.abc import Sequence

from scoutgate.model.history import HistoryFilter, HistoryRow

SCHEMA = (
    "CREATE TABLE history (id TEXT NOT NULL, duration_ms INTEGER NOT NULL, tags TEXT NOT NULL, entry TEXT NOT NULL)",
    # Holds all that a filter looks at, so that a search reads no entry that it does not return.
    "CREATE INDEX history_by_id ON history (id, duration_ms, tags)",
)
MOST_ROWS = 1_000_000
# One page looks at no more rows than this, so that a rare match cannot make it slow.
ROWS_PER_SCAN = 200_000
# One transaction deletes no more, so that the writes behind it are not held up.
ROWS_PER_DELETION = 5000


def add(db: sqlite3.Connection, rows: Sequence[HistoryRow], first_kept: str) -> None:
    db.executemany("INSERT INTO history VALUES (?, ?, ?, ?)", rows)
    db.execute("DELETE FROM history WHERE rowid <= (SELECT max(rowid) FROM history) - ?", (MOST_ROWS,))
    delete_some(db, first_kept)


def delete_some(db: sqlite3.Connection, first_kept: str) -> bool:
    """Whether older rows may remain."""
    sql = "DELETE FROM history WHERE rowid IN (SELECT rowid FROM history WHERE id < ? LIMIT ?)"
    return db.execute(sql, (first_kept, ROWS_PER_DELETION)).rowcount == ROWS_PER_DELETION


def read(db: sqlite3.Connection, wanted: HistoryFilter) -> tuple[list[str], str | None]:
    span, newest_first = "FROM history WHERE id >= ? AND id < ?", "ORDER BY id DESC LIMIT"
    edge = None
    if wanted.is_selective:
        edge = db.execute(
            f"SELECT id {span} {newest_first} 1 OFFSET {ROWS_PER_SCAN}", (wanted.first, wanted.before)
        ).fetchone()
    conditions = " AND duration_ms >= ?" + " AND instr(tags, ?)" * len(wanted.tags)
    values = (
        edge[0] if edge else wanted.first,
        wanted.before,
        wanted.least_ms,
        *wanted.tags,
        wanted.limit + 1,
    )
    rows = db.execute(f"SELECT id, entry {span}{conditions} {newest_first} ?", values).fetchall()
    page = rows[: wanted.limit]
    return [entry for _, entry in page], page[-1][0] if len(rows) > len(page) else edge and edge[0]
