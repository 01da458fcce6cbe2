"""Checks with pyarrow and pandas that datasets come out of `wick convert` as they went in.

    columnar.py WICK                 every type, pandas' index, and folders of parts
    columnar.py WICK parquet FOLDER  the files of apache/parquet-testing
    columnar.py WICK arrow FOLDER    the files of apache/arrow-testing
"""
import datetime as dt
import decimal
import glob
import os
import subprocess
import sys
import tempfile
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

WICK = os.path.abspath(sys.argv[1])


def wick(*words):
    run = subprocess.run([WICK, *words], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr.strip()
    return run.stdout


def read(path, **options):
    if path.endswith(".parquet"):
        return pq.ParquetFile(path, page_checksum_verification=True, **options).read()
    with open(path, "rb") as file:
        whole = file.read(6) == b"ARROW1"
    return (pa.ipc.open_file if whole else pa.ipc.open_stream)(path).read_all()


def write(path, table):
    if path.endswith(".parquet"):
        return pq.write_table(table, path)
    with pa.ipc.new_file(path, table.schema) as out:
        out.write_table(table)


def same(got, want):
    """Compares names, types, nullability and values. NaN equals itself, and dictionaries may be cut differently."""
    assert got.schema.equals(want.schema), f"the schema is\n{got.schema}\nnot\n{want.schema}"
    for i, field in enumerate(want.schema):
        if not got.select([i]).equals(want.select([i])):
            a, b = (repr(t.select([i]).to_pylist()) for t in (got, want))
            assert a == b, f"{field.name} is {a[:200]}, not {b[:200]}"


def through(path, *middles):
    """Converts a file to each format in turn, and returns the last file and what was said."""
    said = ""
    for i, extension in enumerate(middles):
        said += wick("convert", path, f"step{i}.{extension}", *(["--format", "arrow"] if "." + path.split(".")[-1] in (".stream", ".arrow_file") else []))
        path = f"step{i}.{extension}"
    return path, said


def every_type():
    D, day = decimal.Decimal, dt.datetime(2024, 3, 1, 12, 30, 5)
    tensor = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(18, dtype="f4").reshape(3, 2, 3))
    columns = {str(t): pa.array([2 ** t.bit_width - 1, None, 0], t) for t in (pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64())}
    for t, value in [
        *[(pa.timestamp(unit, zone), day) for unit in ("ms", "us", "ns") for zone in (None, "UTC", "Europe/Oslo")],
        *[(pa.duration(unit), dt.timedelta(seconds=-90)) for unit in ("s", "ns")],
        (pa.date32(), dt.date(9999, 12, 31)), (pa.time32("ms"), day.time()), (pa.time64("ns"), day.time()),
        (pa.decimal32(7, 2), D("-12.30")), (pa.decimal128(15, 15), D("0.999999999999999")), (pa.decimal64(18, 3), D("-999999999999999.999")),
        (pa.decimal128(38, 0), D(10 ** 38 - 1)), (pa.decimal256(76, 40), D("-1." + "0" * 39 + "1")),
        (pa.binary(), b"text"), (pa.large_binary(), b"\xff"), (pa.binary(3), b"a\0c"), (pa.binary_view(), b"\xff" * 20),
        (pa.large_string(), "é"), (pa.string_view(), "more than twelve bytes"), (pa.null(), None),
        (pa.large_list(pa.int8()), [1, None]), (pa.list_(pa.null()), [None]),
        (pa.map_(pa.string(), pa.date32()), [("k", day.date()), ("l", None)]),
        (pa.struct([pa.field("lengths", pa.int8(), False), ("a", pa.int8()), ("a.mask", pa.bool_())]), {"lengths": 1, "a.mask": False}),
    ]:
        columns[str(t)] = pa.array([value, None, value], t)
    columns.update({
        "uuid": pa.array([uuid.UUID(int=7).bytes, None, bytes(16)], pa.uuid()), "json": pa.array(["{}", None, "1"], pa.json_()),
        "tensor": tensor, "box": pa.array([[1, None], [3, 4], [None, None]], pa.list_(pa.int16(), 2)),
        "grade": pa.DictionaryArray.from_arrays(pa.array([2, None, 0], pa.int8()), ["low", "unused", "high"], ordered=True),
        "Unnamed: 0": [1, 2, 3], "lengths": [4, 5, 6], "x": [1, None, 3], "x.mask": [False, True, True], "": [7, 8, 9],
        "p": [{"q": 1}] * 3, "p:q": ["a", "b", "c"],
    })
    return pa.table(columns, metadata={"note": "kept"})


def check_types():
    table = every_type()
    write("all.parquet", table)
    for first, want in [("all.parquet", read("all.parquet")), ("all.arrow", table)]:
        write(first, table)
        for route in [("t7", "arrow"), ("arrows", "parquet")]:
            last, said = through(first, *route)
            same(read(last), want)
            assert read(last).schema.metadata[b"note"] == b"kept" and "Note" not in said, said
    only_arrow = pa.table({
        "seconds": pa.array([1, None], pa.timestamp("s")), "day": pa.array([86400000, None], pa.date64()),
        "span": pa.array([(1, 2, 3), None], pa.month_day_nano_interval()), "hundreds": pa.array([decimal.Decimal(1200), None], pa.decimal128(3, -2)),
        "codes": pa.array([7, None]).dictionary_encode(), "view": pa.array([[1], None], pa.list_view(pa.int8())),
        "deep": pa.array([[[b"a"]], None], pa.list_(pa.field("item", pa.list_(pa.binary(), 1), False), 1)),
        "void": pa.array([[None], None], pa.list_(pa.null(), 1)),
        "pairs": pa.array([["a", "b"], None], pa.list_(pa.string(), 2)), "grid": pa.array([[[1, 2], None], None], pa.list_(pa.list_(pa.int8(), 2), 2)),
    })
    write("only.arrow", only_arrow)
    same(read(through("only.arrow", "t7", "arrow")[0]), only_arrow)
    late = pa.chunked_array([pa.array([None], pa.string()).dictionary_encode(), pa.array(["a"]).dictionary_encode()])
    with pa.ipc.new_stream("late.arrows", pa.schema([("x", late.type)])) as out:
        out.write_table(pa.table({"x": late}))
    assert read(through("late.arrows", "arrow", "arrows", "arrow")[0])["x"].to_pylist() == [None, "a"]
    last, said = through("only.arrow", "parquet")
    assert all(f'field "{name}"' in said for name in only_arrow.column_names[:5]), said
    assert pq.read_table(last, columns=["seconds", "day", "hundreds"]).to_pylist() == only_arrow.select(["seconds", "day", "hundreds"]).to_pylist()


def check_pandas():
    import pandas as pd
    index = pd.date_range("2024-03-30", periods=3, tz="Europe/Oslo", name="when")
    frame = pd.DataFrame({"size": pd.Categorical(list("LSL"), list("SML"), ordered=True), "n": pd.array([1, None, 3], "Int64")}, index)
    frame.to_parquet("frame.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(through("frame.parquet", "arrow", "t7", "parquet")[0]), frame, check_freq=False)


def check_parts():
    D = decimal.Decimal
    pairs = [
        (pa.array([1], pa.uint8()), pa.array([-1], pa.int8())), (pa.array([1], pa.uint32()), pa.array([-1], pa.int16())),
        (pa.array([1], pa.int16()), pa.array([.5], pa.float32())), (pa.array([1], pa.int32()), pa.array([.5], pa.float32())),
        (pa.array([1], pa.timestamp("s")), pa.array([1], pa.timestamp("us"))), (pa.array([1], pa.time32("ms")), pa.array([1], pa.time64("ns"))),
        (pa.array([D("1.5")]), pa.array([D("1234567890123456.25")])), (pa.array(["a"]), pa.array([b"\xff"])),
        (pa.array([[]]), pa.array([[{"a": 1}]])), (pa.array([None]), pa.array([{"a": [1]}])), (pa.array([{"a": 1}]), pa.array([{"b": "x"}])),
    ]
    parts = [pa.table({f"c{i}": pair[side] for i, pair in enumerate(pairs)}).append_column(f"only{side}", [[side]]) for side in (0, 1)]
    os.mkdir("parts")
    for i, part in enumerate(parts):
        write(f"parts/{i}.arrow", part)
    same(read(through("parts", "arrow")[0]), pa.concat_tables(parts, promote_options="permissive"))
    table = pa.table({"v": [1, 2, 3], "year": [2023, 2024, 2024], "city": ["a/b c", None, "é=%"]})
    pq.write_to_dataset(table, "hive", partition_cols=["year", "city"])
    assert read(through("hive", "arrow")[0]).sort_by("v").to_pylist() == table.to_pylist()


def check_corpus(kind, root):
    """A file counts if inspect takes it, and it is unchanged after a journey through the other formats."""
    if kind == "parquet":
        paths = [p for p in glob.glob(root + "/data/*.parquet") if "large_string_map" not in p]  # which expands to gigabytes
        paths += glob.glob(root + "/data/geospatial/*.parquet")
    else:
        paths = [p for end in ("arrow_file", "stream") for p in glob.glob(root + "/data/arrow-ipc-stream/integration/*/*." + end)]
    readable = unchanged = 0
    for path in sorted(paths):
        try:
            want = read(path, **({"coerce_int96_timestamp_unit": "us"} if "int96_from_spark" in path else {}))
        except (OSError, pa.ArrowException):
            continue
        readable += 1
        try:
            wick("inspect", path, "--format", kind)
            last, said = through(path, *(("parquet", "arrow", "t7", "parquet") if kind == "parquet" else ("arrow", "t7", "arrows")))
            same(read(last), want)
            unchanged += 1
        except (AssertionError, pa.ArrowException, KeyError, OverflowError) as error:
            print(os.path.relpath(path, root), str(error)[:600])
    print(unchanged, "of", readable, "unchanged")


with tempfile.TemporaryDirectory() as folder:
    corpus = [sys.argv[2], os.path.abspath(sys.argv[3])] if len(sys.argv) > 2 else None
    os.chdir(folder)
    if corpus:
        check_corpus(*corpus)
    else:
        check_types()
        check_pandas()
        check_parts()
