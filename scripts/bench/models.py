"""Times models.lua and ONNX Runtime on the same models, on one thread, and prints the ratios of processor time.

    python scripts/bench/models.py WICK [MODEL]

They take short turns, so a busy machine slows both alike. Each figure is the median of the turns.
"""
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import onnxruntime

TURNS, RUNS = 40, 3


def peer(stem):
    """Returns a function that times a pass in milliseconds, after checking that it computes what wick did."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session, arrays = onnxruntime.InferenceSession(f"{stem}.onnx", options), dict(np.load(f"{stem}.npz"))
    want = arrays.pop("output").ravel()
    np.testing.assert_allclose(session.run(None, arrays)[0].ravel(), want, atol=1e-4 * abs(want).max())

    def one_pass():
        start = time.process_time()
        session.run(None, arrays)
        return 1000 * (time.process_time() - start)

    return one_pass


def turns(name, folder):
    """Yields the milliseconds of nn, of the ncnn model and of the peer."""
    script = pathlib.Path(__file__).with_suffix(".lua")
    command = [sys.argv[1], script, folder, "-only", name, "-runs", str(RUNS), "-turns"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as wick:
        wick.stdout.readline()
        one_pass = peer(f"{folder}/{name}")
        for _ in range(TURNS):
            print("again", file=wick.stdin, flush=True)
            nn, ncnn = map(float, re.findall(r"(\S+) ms", wick.stdout.readline()))
            one_pass()  # Each side warms the cache first.
            yield nn, ncnn, statistics.median(one_pass() for _ in range(RUNS))


for name in sys.argv[2:] or ["resnet18", "mobilenet"]:
    with tempfile.TemporaryDirectory() as folder:
        nn, ncnn, theirs = np.array(list(turns(name, folder))).T
    print(f"{name:10} ONNX Runtime {np.median(theirs):.1f} ms, nn {np.median(nn):.1f} ms ({np.median(nn / theirs):.2f}), "
          f"ncnn model {np.median(ncnn):.1f} ms ({np.median(ncnn / theirs):.2f})")
