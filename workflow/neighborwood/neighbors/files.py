"""Pairs and segment vectors as Parquet files, written and read a chunk at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from neighborwood.base.study import Study
from neighborwood.neighbors.pairs import Pairs
from neighborwood.neighbors.segments import Segments, count_neighbors

_SCHEMA = pa.schema(
    zip(Pairs._fields, [pa.int32(), pa.int16(), pa.int32(), pa.float64()], strict=True)
)


def _write(chunks: Iterable[Pairs], path: Path) -> None:
    runs = {"focal": "DELTA_BINARY_PACKED", "neighbor_class": "DELTA_BINARY_PACKED"}
    with pq.ParquetWriter(
        path, _SCHEMA, compression="none", use_dictionary=False, column_encoding=runs
    ) as writer:
        for pairs in chunks:
            if len(pairs.focal):
                table = pa.table(pairs._asdict(), _SCHEMA)
                writer.write_table(table, row_group_size=len(table))


def _read(path: Path) -> Iterator[Pairs]:
    with pq.ParquetFile(path) as file:
        for number in range(file.num_row_groups):
            table = file.read_row_group(number, use_threads=False)
            yield Pairs(*(column.to_numpy() for column in table.columns))


def write_pairs(study: Study, radius: float, path: Path) -> None:
    from neighborwood.neighbors.search import find_pairs  # see segments_of

    _write(find_pairs(study, radius), path)


def write_segments(study: Study, pairs_path: Path, radius: float, folder: Path) -> None:
    """From a search at this radius or a larger one."""
    folder.mkdir(parents=True, exist_ok=True)
    values = folder / "values.parquet"
    _write((pairs.within(radius) for pairs in _read(pairs_path)), values)
    segments = Segments(count_neighbors(study, _read(values)), lambda: _read(values))
    focal, neighbor_class = np.indices(segments.counts.shape).reshape(2, -1)
    index = {"focal": focal, "neighbor_class": neighbor_class}
    index |= {"count": segments.counts.ravel(), "position": segments.positions.ravel()}
    pd.DataFrame(index).to_parquet(folder / "index.parquet", index=False)


def read_segments(folder: Path) -> Segments:
    index = pd.read_parquet(folder / "index.parquet")
    counts = index["count"].to_numpy().reshape(-1, index["neighbor_class"].max() + 1)
    return Segments(counts, lambda: _read(folder / "values.parquet"))
