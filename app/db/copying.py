"""Copies rows between two databases of one revision, whatever their kinds, in flat memory."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, LargeBinary, MetaData, Table, func, select

_ROWS_AT_ONCE = 1000
_BLOBS_AT_ONCE = 10  # an upload can take many megabytes


def reflect(connection: Connection, names: Sequence[str]) -> list[Table]:
    """Parents first. Reflected columns hand over compressed values as they are, unlike the declared ones."""
    metadata = MetaData()
    metadata.reflect(connection, only=names)
    return metadata.sorted_tables


def copy_tables(source: Connection, target: Connection, names: Sequence[str]) -> dict[str, int]:
    """The number of rows by table. The caller holds a transaction on each side."""
    originals = {table.name: table for table in reflect(source, names)}
    counts = dict.fromkeys(names, 0)
    for table in reflect(target, names):
        for rows in _batches(source, originals[table.name]):
            target.execute(table.insert(), rows)
            counts[table.name] += len(rows)
        _advance_sequence(target, table)
    return counts


def _batches(source: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    has_blobs = any(isinstance(column.type, LargeBinary) for column in table.columns)
    query = select(table).execution_options(yield_per=_BLOBS_AT_ONCE if has_blobs else _ROWS_AT_ONCE)
    with source.execute(query) as result:
        for rows in result.partitions():
            yield [row._asdict() for row in rows]


def _advance_sequence(target: Connection, table: Table) -> None:
    """Postgres does not notice ids that it was given, and would hand them out again."""
    if target.dialect.name == "postgresql" and (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        target.execute(select(func.setval(sequence, func.max(column))))
