"""h5py's side of the tests.

peer.py samples FOLDER   writes earliest.h5 and latest.h5, the small files that are kept beside this one
peer.py write FOLDER     writes larger files, each with a .npz of what h5py reads from it
peer.py read FILE...     writes that .npz for files from elsewhere
peer.py update FILE...   adds to such files
"""
import itertools
import sys

import h5py
import numpy as np
from h5py import h5d, h5p, h5s, h5t

random = np.random.default_rng(1)


def numbers(shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(max(limits.min, -2**53), min(limits.max, 2**53), shape, endpoint=True).astype(dtype)
    values = random.normal(size=shape) * 100
    return (values + 1j * values[..., ::-1] if dtype.kind == "c" else values > 0 if dtype.kind == "b" else values).astype(dtype)


def low_level(group, name, data, configure):
    properties = h5p.create(h5p.DATASET_CREATE)
    configure(properties)
    h5py.Dataset(h5d.create(group.id, name.encode(), h5t.py_create(data.dtype), h5s.create_simple(data.shape), properties))[...] = data


def sample(f):
    grid = np.arange(24).reshape(4, 6)
    f["grid"] = grid.astype(">i4")
    f["train/labels"] = np.array([1, 2, 3], "u4")
    f["train/deep/wide"] = np.array([1, 40000], "u2")
    f["scalar"] = 2.5
    f["flags"] = np.array([True, False])
    f["title"] = "café"
    f["words"] = np.array([[b"a", b"bc"], [b"", b"def"]])
    f["alias"] = h5py.SoftLink("/train/deep")
    f.create_dataset("packed", data=grid.astype("f4"), chunks=(3, 4), compression="gzip", shuffle=True, fletcher32=True)
    f.create_dataset("growing", data=grid.astype("i2"), chunks=(1, 2), maxshape=(None, 6), compression="lzf")
    f.create_dataset("sparse", (4, 4), "f8", chunks=(2, 2), maxshape=(None, None), fillvalue=7)[0, 0] = 1
    low_level(f, "compact", grid.astype("i1"), lambda p: p.set_layout(h5d.COMPACT))
    f["grid"].attrs.update(unit="metre", scale=[0.5, 2])
    refused = f.create_group("refused")
    refused["records"] = np.zeros(2, "i4,f8,i1")
    refused["huge"] = np.array([2**63], "u8")
    refused["external"] = h5py.ExternalLink("other.h5", "/x")
    refused.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))
    refused.create_dataset("scaled", data=grid, scaleoffset=0)
    refused.create_dataset("outside", (2,), "u1", external=[("other.bin", 0, 2)])
    layout = h5py.VirtualLayout((2,), "u1")
    layout[:] = h5py.VirtualSource("other.h5", "x", (2,))
    refused.create_virtual_dataset("virtual", layout)


def thorough(f):
    for order, code in itertools.product("<>", "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 f16 c8 c16 ?".split()):
        f[f"types/{order}{code}"] = numbers((3, 5), order + code)
    f["types/extremes"] = np.array([0, -0.0, np.inf, -np.inf, 5e-324, 1e308], np.longdouble)
    f["types/named"] = np.dtype(">f4")
    f.create_dataset("types/of named", data=numbers(4, "f4"), dtype=f["types/named"])
    f.create_dataset("types/colours", data=[2, 0], dtype=h5py.enum_dtype({"red": 0, "blue": 2}, "i2"))
    f["empty"], f["scalar"] = np.zeros((0, 3)), np.int64(-5)
    f.create_dataset("unwritten", (3, 2), "i4", fillvalue=-3)
    f["wide rows"] = numbers((9, 3, 700), "f8")
    filters = [{}, {"compression": "gzip"}, {"compression": "lzf", "shuffle": True}, {"fletcher32": True},
               {"compression": "gzip", "shuffle": True, "fletcher32": True}]
    limits = [None, (20, 30, 7), (None, 11, 5), (13, None, 9), (None, None, 5)]
    for i, (options, limit, chunks) in enumerate(itertools.product(filters, limits, [(2, 3, 2), (13, 11, 5)])):
        data = (numbers((13, 11, 5), "u1") // 32).astype(["i2", ">f4", "f8"][i % 3])
        f.create_dataset(f"chunked/{i}", data=data, chunks=chunks, maxshape=limit, **options)
    low_level(f, "implicit", numbers((7, 5), "i4"), lambda p: (p.set_chunk((2, 2)), p.set_alloc_time(h5d.ALLOC_TIME_EARLY)))
    # Indexes that are deep, or in pages of which some were never written.
    for name, shape, limit in [("fixed", (5000,), None), ("extensible", (150000,), (None,)), ("tree", (80, 80), (None, None))]:
        data = f.create_dataset("deep/" + name, shape, "u1", chunks=(1,) * len(shape), maxshape=limit, fillvalue=9)
        for part in [np.s_[:1500], np.s_[-700:]]:
            data[part] = numbers(data[part].shape, "u1")
    many = f.create_group("many")
    for i in range(1500):
        many[f"{i} {'é' * (i % 400)}"] = f["scalar"] if i % 100 else np.array([i])
    ordered = f.create_group("ordered", track_order=True)
    for i in range(12):
        ordered[f"{12 - i}"] = ordered.attrs[f"a{i}"] = np.array([i])
    ordered.attrs["large"] = numbers(3000, "f8")
    ordered["soft"] = h5py.SoftLink("1")
    f.attrs["version"] = 3


def record(path):
    arrays = {}

    def add(name, value):
        value = np.asarray(value)
        if value.dtype.kind in "iufbc":
            arrays[name] = (np.stack([value.real, value.imag], -1) if value.dtype.kind == "c" else value).astype("f8")

    def walk(name, item):
        for key, value in item.attrs.items():
            add(f"{name}@{key}", value)
        if isinstance(item, h5py.Dataset):
            add(name, item[()])
        elif isinstance(item, h5py.Group):
            for key in item:
                if key != "refused" and (name != "/many" or int(key.split()[0]) % 50 == 0):
                    walk(f"{name}/{key}", item[key])

    with h5py.File(path) as f:
        walk("", f)
    np.savez(path + ".npz", **arrays)


def update(path):
    with h5py.File(path, "r+") as f:
        for i in range(40):
            f[f"added/from h5py {i}"] = [i]
        del f["added/7"]
        rows = f["added/rows"]
        rows.resize(len(rows) + 300, axis=0)
        rows[-300:] = 5
    record(path)


command, *paths = sys.argv[1:]
if command in ("samples", "write"):
    for version in ("earliest", "latest"):
        path = f"{paths[0]}/{version}.h5"
        with h5py.File(path, "w", libver=version, userblock_size=1024 if command == "write" and version == "earliest" else 0) as f:
            (sample if command == "samples" else thorough)(f)
        if command == "write":
            record(path)
else:
    for path in paths:
        {"read": record, "update": update}[command](path)
