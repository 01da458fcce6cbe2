#!/usr/bin/env python3
"""Times wick's tensor operations beside NumPy's, one thread each.

Prints both times and wick's over NumPy's, so lower is better. The two sides get
the same numbers, and the exit status is 1 if their results differ. They take
turns at short trials, and each keeps its best, so a busy machine slows both alike.
"""
import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import time
import timeit

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
import numpy as np  # noqa: E402 (it reads those variables as it loads)

CACHED, LARGE, PRODUCT = (64, 128), (2048, 2048), [(64, 64), (1024, 1024)]
BOTH = [CACHED, LARGE]

# Name, shapes, Lua, Python. x and y are uniform in [0.25, 4), r has their shape
# and b too, in bytes; v is as long as a row. Each side's value is its result.
WORKLOADS = [
    ("add", BOTH, "r:add(x, y)", "np.add(x, y, out=r)"),
    ("greater", BOTH, "torch.gt(b, x, y)", "np.greater(x, y, out=b.view(bool))"),
    ("to-byte", BOTH, "b:copy(x)", "np.copyto(b, x, 'unsafe') or b"),
    ("transpose", [LARGE], "r:copy(x:t())", "np.copyto(r, x.T) or r"),
    ("exp", BOTH, "r:exp(x)", "np.exp(x, out=r)"),
    ("log", BOTH, "r:log(x)", "np.log(x, out=r)"),
    ("tanh", BOTH, "r:tanh(x)", "np.tanh(x, out=r)"),
    ("sigmoid", BOTH, "r:sigmoid(x)", "np.reciprocal(np.add(np.exp(np.negative(x, r), r), 1, r), r)"),
    ("sin", BOTH, "r:sin(x)", "np.sin(x, out=r)"),
    ("pow", BOTH, "r:pow(x, 1.7)", "np.power(x, 1.7, out=r)"),
    ("sum", BOTH, "x:sum()", "x.sum()"),
    ("sum-columns", BOTH, "x:sum(1)", "x.sum(0)"),
    ("max", BOTH, "x:max()", "x.max()"),
    ("dot", BOTH, "x:dot(y)", "np.vdot(x, y)"),
    ("mv", [LARGE], "v:mv(x, y[1])", "np.dot(x, y[0], out=v)"),
    ("mv-transposed", [LARGE], "v:mv(x:t(), y[1])", "np.dot(x.T, y[0], out=v)"),
    ("mm", PRODUCT, "r:mm(x, y)", "np.dot(x, y, out=r)"),
    ("mm-transposed", PRODUCT, "r:mm(x:t(), y)", "np.dot(x.T, y, out=r)"),
]
TYPES = {"Float": np.float32, "Double": np.float64}
SEED, TRIALS, TRIAL_SECONDS = 7, 15, 0.001

LUA = """
torch.setnumthreads(1)
torch.manualSeed({seed})
local function uniform() return torch.{type}Tensor({rows}, {cols}):copy(torch.rand({rows}, {cols}):mul(3.75):add(0.25)) end
local x = uniform()
local y, r, b, v = uniform(), x:clone(), x:byte(), x[1]:clone()
local function run() return {expression} end
local result = run()
print(torch.isTensor(result) and result:sum() or result)
io.flush()
for line in io.lines() do
   local calls, start = tonumber(line), os.clock()
   for _ = 1, calls do run() end
   print((os.clock() - start) / calls)
   io.flush()
end
"""


def measure(wick, lua, python, type_name, shape):
    """Returns the best processor time of one call on each side, and the sum of each result."""
    # NumPy's RandomState is the same Mersenne Twister.
    words = np.random.RandomState(SEED).randint(2**32, size=(2, *shape), dtype=np.uint32)
    x, y = (words / 2**32 * 3.75 + 0.25).astype(TYPES[type_name])
    names = dict(np=np, x=x, y=y, r=x.copy(), b=x.astype(np.uint8), v=x[0].copy())
    their_sum = np.sum(eval(python, names), dtype=np.float64)
    timer = timeit.Timer(python, timer=time.process_time, globals=names)
    calls = math.ceil(TRIAL_SECONDS / max(timer.timeit(3) / 3, 1e-6))

    program = LUA.format(expression=lua, type=type_name, rows=shape[0], cols=shape[1], seed=SEED)
    with subprocess.Popen([wick, "-e", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        our_sum, ours, theirs = float(process.stdout.readline()), math.inf, math.inf
        for _ in range(TRIALS):
            # The second of two trials finds its operands in the cache, if they fit.
            for _ in range(2):
                print(calls, file=process.stdin, flush=True)
                ours = min(ours, float(process.stdout.readline()))
            theirs = min(theirs, min(timer.repeat(2, calls)) / calls)
    return ours, theirs, our_sum, their_sum


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wick", help="the wick command")
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="runs the rows whose names match")
    args = parser.parse_args()

    print(f"{'NumPy ' + np.__version__:32} {'wick, us':>10} {'NumPy, us':>10} {'ratio':>6}")
    ratios, differ = [], False
    for name, shapes, lua, python in WORKLOADS:
        for type_name in TYPES:
            for shape in shapes:
                row = f"{name}/{type_name}/{shape[0]}x{shape[1]}"
                if not args.pattern.search(row):
                    continue
                ours, theirs, our_sum, their_sum = measure(args.wick, lua, python, type_name, shape)
                agree = math.isclose(our_sum, their_sum, rel_tol=1e-3)
                differ |= not agree
                ratios.append(ours / theirs)
                note = "" if agree else f"  results differ: {our_sum} and {their_sum}"
                print(f"{row:32} {ours * 1e6:10.1f} {theirs * 1e6:10.1f} {ratios[-1]:6.2f}{note}", flush=True)
    if not ratios:
        parser.error("no row matches the pattern")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    return int(differ)


if __name__ == "__main__":
    sys.exit(main())
