"""Times loading Parquet files in wick and in pyarrow, on one thread, and takes wick's peak memory.

    python scripts/bench/parquet.py WICK

The files are pyarrow's, with its default settings. Each load is the first in a
process of its own. A time is the least processor time of five, taken in turns,
and a peak is what the load added to the resident memory, over the columns' size.
It needs Linux.
"""
import os
import subprocess
import sys
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

RECORDS, ROUNDS = 1_000_000, 5

WICK = """
local dataset = require 'dataset'
local function peak() return 1024 * io.open('/proc/self/status'):read('*a'):match('VmHWM:%s*(%d+)') end
local before, start = peak(), os.clock()
local ds = dataset.load(os.getenv('FILE'), {mask = 'auto'})
local seconds, added, bytes = os.clock() - start, peak() - before, 0
for _, name in ipairs(ds:fields()) do
   local column = ds:column(name)
   bytes = bytes + (torch.isTensor(column) and column:nElement() * column:elementSize() or #column:bytes())
end
print(seconds, added / bytes)
"""

PYARROW = """
import os, time, pyarrow as pa, pyarrow.parquet as pq
pa.set_cpu_count(1)
start = time.process_time()
pq.ParquetFile(os.environ['FILE']).read(use_threads=False)
print(time.process_time() - start)
"""


def tables():
    random = np.random.default_rng(7)
    bounds = np.append(0, random.integers(0, 41, RECORDS).cumsum()).astype(np.int32)
    yield "token lists", pa.table({
        "id": np.arange(RECORDS),
        "label": random.random(RECORDS, np.float32),
        "tokens": pa.ListArray.from_arrays(bounds, random.integers(0, 50_000, bounds[-1])),
    })
    yield "numbers, some null", pa.table({
        **{f"x{i}": random.random(RECORDS) for i in range(10)},
        **{f"n{i}": pa.array(random.integers(0, 1000, RECORDS), mask=random.random(RECORDS) < 0.1) for i in range(10)},
    })
    words = np.array([f"word{i}" for i in range(5000)])
    yield "strings", pa.table({
        "kind": words[random.integers(0, 100, RECORDS)],
        "text": [" ".join(row) for row in words[random.integers(0, 5000, (RECORDS, 10))].tolist()],
    })
    yield "embeddings", pa.table({"x": pa.FixedSizeListArray.from_arrays(random.random(RECORDS * 32, np.float32), 128)})


def run(*command, path):
    environment = dict(os.environ, FILE=path, GOMAXPROCS="1")
    return [float(word) for word in subprocess.run(command, env=environment, check=True, capture_output=True).stdout.split()]


print(f"Seconds, beside pyarrow {pa.__version__}")
with tempfile.TemporaryDirectory() as folder:
    for title, table in tables():
        path = os.path.join(folder, "data.parquet")
        pq.write_table(table, path)
        rounds = [run(sys.argv[1], "-e", WICK, path=path) + run(sys.executable, "-c", PYARROW, path=path) for _ in range(ROUNDS)]
        ours, peaks, theirs = zip(*rounds)
        print(f"{title:20} wick {min(ours):.3f}  pyarrow {min(theirs):.3f}  ratio {min(ours) / min(theirs):.2f}  peak {max(peaks):.2f}")
