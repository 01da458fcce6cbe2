"""Runs models.lua and ONNX Runtime in turn on the same models, on one thread, and prints the ratios of processor time.

    python scripts/bench/models.py WICK
"""
import collections
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import onnxruntime

ROUNDS, RUNS = 5, 20


def time_peer(stem):
    """Returns the median milliseconds of a pass, after checking that it computes what wick did."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session, arrays = onnxruntime.InferenceSession(f"{stem}.onnx", options), dict(np.load(f"{stem}.npz"))
    want = arrays.pop("output").ravel()
    np.testing.assert_allclose(session.run(None, arrays)[0].ravel(), want, atol=1e-4 * abs(want).max())
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        session.run(None, arrays)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


rounds = collections.defaultdict(list)
with tempfile.TemporaryDirectory() as folder:
    for _ in range(ROUNDS):
        command = [sys.argv[1], pathlib.Path(__file__).with_suffix(".lua"), folder, "-runs", str(RUNS)]
        for name, nn, ncnn in re.findall(r"(\w+) +nn (\S+) ms, ncnn (\S+) ms", subprocess.check_output(command, text=True)):
            rounds[name].append((float(nn), float(ncnn), time_peer(f"{folder}/{name}")))

for name, rows in rounds.items():
    nn, ncnn, peer = map(statistics.median, zip(*rows))
    print(f"{name:10} ONNX Runtime {peer:.1f} ms, nn {nn:.1f} ms ({nn / peer:.2f}), ncnn model {ncnn:.1f} ms ({ncnn / peer:.2f})")
