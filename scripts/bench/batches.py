"""Runs batches.lua, then the same passes in pyarrow, and prints the ratios.

    python scripts/bench/batches.py WICK
"""
import pathlib
import re
import statistics
import subprocess
import sys
import time

import numpy as np
import pyarrow as pa

RECORDS, SIZE, PASSES = 1_000_000, 256, 9


def rates(one_pass):
    """Returns the median rate in millions of records a second, by the clock and by CPU time."""
    one_pass()
    times = []
    for _ in range(PASSES):
        start = time.perf_counter(), time.process_time()
        one_pass()
        times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    return [RECORDS / statistics.median(column) / 1e6 for column in zip(*times)]


pa.set_cpu_count(1)
random = np.random.default_rng(7)
bounds = np.append(0, random.integers(0, 41, RECORDS).cumsum()).astype(np.int32)
data = pa.record_batch({
    "id": np.arange(RECORDS),
    "label": random.random(RECORDS, np.float32),
    "tokens": pa.ListArray.from_arrays(bounds, random.integers(0, 50_000, bounds[-1])),
})
starts = range(0, RECORDS, SIZE)
order = random.permutation(RECORDS)
picks = [pa.array(order[start:start + SIZE]) for start in starts]


def sequential():
    for start in starts:
        batch = data.slice(start, SIZE)
        tokens = batch.column(2)
        batch.column(0).to_numpy(), batch.column(1).to_numpy()
        np.diff(tokens.offsets.to_numpy()), tokens.flatten().to_numpy()


def shuffled():
    for pick in picks:
        data.take(pick)


script = pathlib.Path(__file__).with_suffix(".lua")
report = subprocess.run([sys.argv[1], script], check=True, capture_output=True, text=True).stdout
print(f"M records/s, by the clock (by CPU time), beside pyarrow {pa.__version__}")
for title, one_pass in [("sequential + columns", sequential), ("random", shuffled)]:
    found = re.search(re.escape(title) + r" +M .* median +(\S+) .* cpu-median +(\S+)", report)
    ours, theirs = [float(rate) for rate in found.groups()], rates(one_pass)
    print("%-22s wick %6.2f (%6.2f)  pyarrow %6.2f (%6.2f)  ratio %4.2f (%4.2f)" % (
        title, *ours, *theirs, ours[0] / theirs[0], ours[1] / theirs[1]))
