"""Scores a partitioned Parquet folder with a .t7 model, on a Ray cluster.

    python scripts/ray/score.py MODEL.t7 FIELD IN OUT [--workers N] [--address HOST:PORT]

Each worker keeps one wick process, which runs score.lua between two Arrow streams.
A task is one part file. Its result goes to a file of the same name under OUT, which
appears whole or not at all, so a task that is run again after a crash repeats no
record. OUT has _SUCCESS once every part is there.

Without an address, this starts a cluster of its own, on loopback. On another, each
node needs wick and pyarrow, and must see IN and OUT under the same paths.
"""
import argparse
import contextlib
import os
import pathlib
import site
import subprocess
import tempfile

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq

BATCH, ATTEMPTS = 4096, 3


class Wick:
    """A process that answers each record batch with as many records."""

    def __init__(self, command, schema):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.requests, self.answers = pa.ipc.new_stream(self.process.stdin, schema), None

    def score(self, batch):
        self.requests.write_batch(batch)
        self.process.stdin.flush()
        self.answers = self.answers or pa.ipc.open_stream(self.process.stdout)  # its schema comes with the first answer
        left = len(batch)
        while left > 0:
            answer = self.answers.read_next_batch()
            left -= len(answer)
            yield answer

    def close(self):
        self.requests.close()
        self.process.communicate()


class Worker:
    def __init__(self, program, script, model, field, schema):
        self.folder = tempfile.TemporaryDirectory()
        files = [pathlib.Path(self.folder.name, name) for name in ("score.lua", "model.t7")]
        for file, contents in zip(files, (script, model)):
            file.write_bytes(contents)
        self.command, self.schema, self.wick = [program, *files, field, "-", "-"], schema, None

    def score(self, part, keys, target):
        """Writes the scored records of one part file, less the keys that its folders give, and counts them."""
        self.wick = self.wick or Wick(self.command, self.schema)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft, writer, count = target.with_name(f".{target.name}.draft"), None, 0
        try:
            for batch in part.to_batches(schema=self.schema, batch_size=BATCH):
                for answer in self.wick.score(batch) if len(batch) else []:
                    answer = answer.drop_columns(keys)
                    writer = writer or pq.ParquetWriter(draft, answer.schema)
                    writer.write_batch(answer)
                    count += len(answer)
        except Exception:
            self.wick.process.kill()  # its streams may be out of step, so the next attempt gets a new one
            self.wick = None
            raise
        if writer:
            writer.close()
            draft.replace(target)
        return count

    def close(self):
        if self.wick:
            self.wick.close()
        self.folder.cleanup()


@contextlib.contextmanager
def cluster(address, workers):
    """Yields the module ray, connected. A cluster of our own talks to no other host."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        options = {"address": address}
        if not address:
            # The first keeps Ray on loopback, on any system. Without a description of its
            # cluster at home, Ray would ask the clouds' metadata addresses where it runs.
            os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", PYTHONUSERBASE=site.getuserbase(), HOME=home)
            pathlib.Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
            options = {"address": "local", "include_dashboard": False, "num_cpus": workers, "resources": {"TPU": 0},
                       "object_store_memory": 100 << 20, "_temp_dir": home}
        import ray  # which reads the environment as it loads
        ray.init(**options)
        try:
            yield ray
        finally:
            ray.shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=pathlib.Path)
    parser.add_argument("field")
    parser.add_argument("input", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument("output", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--address", help="of an existing cluster")
    parser.add_argument("--wick", default="wick", help="the program, as the nodes find it")
    args = parser.parse_args()
    if args.output.exists() and any(args.output.iterdir()):
        parser.error(f"{args.output} is not empty")

    data = pyarrow.dataset.dataset(args.input, format="parquet", partitioning="hive")
    parts = list(data.get_fragments())
    own = pa.unify_schemas([part.physical_schema for part in parts], promote_options="permissive")
    keys = [field for field in data.schema if field.name not in own.names]
    schema, names = pa.schema([*own, *keys], own.metadata), [key.name for key in keys]
    script = pathlib.Path(__file__).with_suffix(".lua").read_bytes()

    with cluster(args.address, args.workers) as ray:
        from ray.util import ActorPool
        remote = ray.remote(num_cpus=1, max_restarts=ATTEMPTS, max_task_retries=ATTEMPTS)(Worker)
        model = ray.put(args.model.read_bytes())
        workers = [remote.remote(args.wick, script, model, args.field, schema) for _ in range(args.workers)]

        def submit(worker, part):
            target = args.output / pathlib.Path(part.path).relative_to(args.input)
            return worker.score.options(retry_exceptions=True).remote(part, names, target)

        count = sum(ActorPool(workers).map_unordered(submit, parts))
        ray.get([worker.close.remote() for worker in workers])
    (args.output / "_SUCCESS").touch()
    print(f"Scored {count} records in {len(parts)} parts.")


if __name__ == "__main__":
    main()
