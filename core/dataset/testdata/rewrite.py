"""Checks the files in a folder against their .jsonl twins, and writes them again in other ways."""
import decimal
import json
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq

os.chdir(sys.argv[1])


def write_ipc(path, table, opener=pa.ipc.new_file, **options):
    with opener(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
        out.write_table(table, max_chunksize=77)


for name in ["nulls", "types"]:
    with open(name + ".jsonl", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    tables = [
        pq.ParquetFile(name + ".parquet").read(),
        pa.ipc.open_file(name + ".arrow").read_all(),
        pa.ipc.open_stream(name + ".arrows").read_all(),
    ]
    for table in tables:
        table.validate(full=True)
        assert json.loads(json.dumps(table.to_pylist(), default=float)) == records, table
        assert table.schema == tables[0].schema, table.schema

    small = dict(data_page_size=64, write_batch_size=50, row_group_size=170, write_page_checksum=True)
    for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]:
        pq.write_table(table, f"{name}-{codec}.parquet", compression=codec, **small)
    pq.write_table(table, f"{name}-v2.parquet", data_page_version="2.0", use_dictionary=False, **small)
    for numbers, texts in [("DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"), ("BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY")]:
        pq.write_table(table, f"{name}-{numbers}.parquet", use_dictionary=False, column_encoding={"n": numbers, "s": texts})
    write_ipc(f"{name}-zstd.arrow", table, compression="zstd")
    write_ipc(f"{name}-lz4.arrows", table, pa.ipc.new_stream, compression="lz4")
    write_ipc(f"{name}-legacy.arrows", table, pa.ipc.new_stream, use_legacy_format=True)

foreign = pa.table({
    "u16": pa.array([2**16 - 1], pa.uint16()),
    "u32": pa.array([2**32 - 1], pa.uint32()),
    "u64": pa.array([2**64 - 1], pa.uint64()),
    "time": pa.array([15 * 10**17], pa.timestamp("ns")),
    "day": pa.array([3], pa.date32()),
    "price": pa.array([decimal.Decimal("-12.34")], pa.decimal128(9, 2)),
    "id": pa.array([b"ab"], pa.binary(2)),
    "nothing": pa.nulls(1),
    "lengths": [7],
    "fixed": pa.array([[1, 2]], pa.list_(pa.int8(), 2)),
})
write_ipc("foreign.arrow", foreign)
pq.write_table(foreign, "foreign.parquet")
pq.write_table(foreign, "foreign-spark.parquet", use_deprecated_int96_timestamps=True, store_decimal_as_integer=True)
