"""Times reads of HDF5 files in wick and in h5py, by turns, and prints wick's time over h5py's.

    python scripts/bench/hdf5.py WICK

Each figure is the least processor time of five passes, on one thread, from a file in the system's cache.
"""
import subprocess
import sys
import tempfile
import time

import h5py
import numpy as np

PASSES = 5

# The arguments are a file, a dataset, the rows in a read, and the number of reads.
LUA = """
torch.setnumthreads(1)
local data, rows, reads = require('hdf5').open(arg[1], 'r'):read(arg[2]), tonumber(arg[3]), tonumber(arg[4])
local sizes, ranges = data:dataspaceSize(), {}
for d, size in ipairs(sizes) do ranges[d] = {1, size} end
local start, sum = os.clock(), 0
for i = 1, reads do
   local first = i * 7919 % (sizes[1] - rows + 1)
   ranges[1] = {first + 1, first + rows}
   sum = sum + data:partial(unpack(ranges)):storage()[1]
end
print(os.clock() - start, sum)
"""

CASES = [  # what is read, from which dataset, the rows in a read, and the number of reads
    ("one picture, contiguous", "pictures", 1, 5000),
    ("five rows of labels", "labels", 5, 5000),
    ("one picture, gzip", "packed pictures", 1, 200),
    ("64 rows of floats, shuffle and gzip", "features", 64, 200),
    ("all of 100 MB", "pictures", 500, 3),
]


def in_h5py(path, name, rows, reads):
    with h5py.File(path) as f:
        data, start, total = f[name], time.process_time(), 0.0
        for i in range(1, reads + 1):
            first = i * 7919 % (len(data) - rows + 1)
            total += float(data[first:first + rows].flat[0])
        return time.process_time() - start, total


def in_wick(*arguments):
    done = subprocess.run([sys.argv[1], "-", *map(str, arguments)], input=LUA, check=True, capture_output=True, text=True)
    return tuple(map(float, done.stdout.split()))


with tempfile.TemporaryDirectory() as folder:
    path, random = folder + "/data.h5", np.random.default_rng(7)
    with h5py.File(path, "w") as f:
        f["pictures"] = pictures = random.integers(0, 3, (500, 3, 256, 256), np.uint8).cumsum(-1, np.uint8)
        f["labels"] = random.integers(0, 10000, (100000, 16), np.uint32)
        f.create_dataset("packed pictures", data=pictures[:200], chunks=(1, 3, 256, 256), compression="gzip")
        features = np.maximum(random.standard_normal((50000, 512), np.float32), 0)
        f.create_dataset("features", data=features, chunks=(64, 512), compression="gzip", shuffle=True)
    print(f"microseconds for a read, beside h5py {h5py.__version__}")
    for title, *case in CASES:
        ours, theirs = map(min, zip(*[(in_wick(path, *case), in_h5py(path, *case)) for _ in range(PASSES)]))
        assert abs(ours[1] - theirs[1]) < 1e-6, "the two read different values"
        each = 1e6 / case[-1]
        print(f"{title:38} wick {ours[0] * each:8.1f}  h5py {theirs[0] * each:8.1f}  ratio {ours[0] / theirs[0]:.2f}")
