"""Batch-reading speed of Caffe2 and pyarrow on the same in-memory data.

    python dataset_peers.py caffe2     (needs caffe2.python, e.g. PyTorch 1.10)
    python dataset_peers.py arrow      (needs pyarrow)

Data: 1,000,000 records {id int64, label float32, tokens list<int64>}; list
lengths are uniform on 0..40 (mean 20). One pass reads every record once, in
batches of 256, on one thread. One warm-up pass, then REPS timed passes; the
median and best are printed, by wall clock and by process CPU time. Building the
data, the permutation and the offset matrix is outside the timed part. An untimed
pass first checks the sum of all values that were read.
"""
import statistics, sys, time
import numpy as np

N, B, REPS = 1_000_000, 256, 9
rs = np.random.RandomState(7)
lengths = rs.randint(0, 41, N).astype(np.int32)
values = rs.randint(0, 50_000, int(lengths.sum())).astype(np.int64)
ids = np.arange(N, dtype=np.int64)
label = rs.rand(N).astype(np.float32)
perm = rs.permutation(N).astype(np.int64)
STEPS = -(-N // B)
TOTAL = int(values.sum())

def timed(name, one_pass):
    one_pass()
    wall, cpu = [], []
    for _ in range(REPS):
        w, c = time.perf_counter(), time.process_time()
        one_pass()
        wall.append(time.perf_counter() - w)
        cpu.append(time.process_time() - c)
    print("%-44s M records/s: median %7.2f  best %7.2f  cpu-median %7.2f" % (
        name, N / statistics.median(wall) / 1e6, N / min(wall) / 1e6, N / statistics.median(cpu) / 1e6))

def caffe2():
    import torch
    np.str, np.bool, np.int, np.object = str, bool, int, object  # aliases that NumPy 1.24 dropped
    from caffe2.python import core, workspace as ws
    print("caffe2 from torch", torch.__version__, "values", len(values))
    fields = ["id", "label", "tokens:lengths", "tokens:values"]
    for f, a in zip(fields, [ids, label, lengths, values]):
        ws.FeedBlob(f, a)
    ws.FeedBlob("perm", perm)
    outs = ["out_" + f for f in fields]
    def op(*a, **k): ws.RunOperatorOnce(core.CreateOperator(*a, **k))
    op("CreateTreeCursor", [], ["cur"], fields=fields)
    timed("ComputeOffset", lambda: op("ComputeOffset", ["cur"] + fields, ["off"]))
    seq, rnd = core.Net("seq"), core.Net("rnd")
    seq.ReadNextBatch(["cur"] + fields, outs, batch_size=B)
    rnd.ReadRandomBatch(["cur", "perm", "off"] + fields, outs, batch_size=B)
    for title, net in [("sequential", seq), ("random", rnd)]:
        ws.CreateNet(net)
        name = net.Name()
        def native():
            op("ResetCursor", ["cur"], [])
            ws.RunNet(name, STEPS)
        def python(check=False):
            op("ResetCursor", ["cur"], [])
            s = 0
            for _ in range(STEPS):
                ws.C.run_net(name, 1, False)
                got = [ws.C.fetch_blob(o) for o in outs]
                if check: s += int(got[3].sum())
            return s
        assert python(True) == TOTAL
        timed(title + ", loop in C++ (copies)", native)
        timed(title + ", Python loop + fetch to numpy", python)

def arrow():
    import pyarrow as pa
    pa.set_cpu_count(1)
    print("pyarrow", pa.__version__, "values", len(values))
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    rb = pa.record_batch([pa.array(ids), pa.array(label), pa.ListArray.from_arrays(offsets, values)],
                         names=["id", "label", "tokens"])
    idx = [pa.array(perm[i:i + B]) for i in range(0, N, B)]
    def seq(): return (rb.slice(i, B) for i in range(0, N, B))
    def rnd(): return (rb.take(i) for i in idx)
    def columns(b):
        t = b.column(2)
        return b.column(0).to_numpy(), b.column(1).to_numpy(), np.diff(t.offsets.to_numpy()), t.flatten().to_numpy()
    for title, gen in [("sequential slice (no copy)", seq), ("random take", rnd)]:
        assert sum(int(columns(b)[3].sum()) for b in gen()) == TOTAL
        def bare():
            for _ in gen(): pass
        def as_numpy():
            for b in gen(): columns(b)
        timed(title, bare)
        timed(title + " + numpy views", as_numpy)

{"caffe2": caffe2, "arrow": arrow}[sys.argv[1]]()
