"""Load generators, and the comparison that every figure comes from."""

import itertools
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from cluster import Cluster

COMPARISON = ("Work", "Baseline", "Ours", "Baseline's", "Ratio (range)", "Target")

# In a request, this stands for a number of as many digits that no other request has.
UNIQUE = "@" * 10
_runs = itertools.count(100)


def ten_fields(mark):
    """A schema of about 700 bytes.  Any two are different and compatible."""
    types = ["long", "string", "double", "boolean", "int", "bytes"]
    fields = [{"name": f"field_{n}", "type": types[n % 6], "doc": "A field."} for n in range(9)]
    fields.append({"name": f"extra_{mark}", "type": ["null", "string"], "default": None})
    record = {"type": "record", "name": "Order", "namespace": "com.example", "fields": fields}
    return json.dumps(record)


def ten_fields_in_sql(mark):
    """The same as an SQL expression, from one for the mark."""
    return "('" + ten_fields(f"' || {mark} || '") + "')"


def get(target):
    return "GET", target, ""


def post(target, schema):
    return "POST", target, json.dumps({"schema": schema})


@contextmanager
def registry(settings=None):
    """A serving cluster with PostgreSQL's default durability and buffers."""
    cluster = Cluster({"fsync": "on", "shared_buffers": "128MB", **(settings or {})})
    try:
        yield cluster.serve()
    finally:
        cluster.destroy()


def wrk(url, requests, seconds, connections=32, headers=()):
    """Gives "rate", in requests a second, and "p99_ms".  Any error stops the benchmark."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines("\t".join(request) + "\n" for request in requests)
        file.flush()
        script = Path(__file__).with_name("requests.lua")
        command = [shutil.which("wrk"), "-t1", f"-c{connections}", f"-d{seconds}", "--timeout=60"]
        command += [f"--header={header}" for header in headers]
        command += [f"--script={script}", url, "--", file.name, str(next(_runs) * 10**7)]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    totals = json.loads(output.splitlines()[-1])
    assert totals["errors"] == 0 and totals["rate"] > 0, output
    return totals


def pgbench(cluster, script, *options):
    """Transactions a second.  The script can use :n, which is random, as a mark."""
    path = cluster.write_file(f"{next(_runs)}.sql", f"\\set n random(1, {10**15})\n{script}\n")
    # A pipe would wake this process at each warning, and take a core from the two being measured.
    with tempfile.TemporaryFile("w+") as errors:
        arguments = ["-n", "-M", "prepared", "-f", path, *options, "registry"]
        result = cluster.run("pgbench", *arguments, stderr=errors, check=False)
        errors.seek(0)
        assert result.returncode == 0, errors.read()[-2000:]
    return float(re.search(r"^tps = ([\d.]+)", result.stdout, re.MULTILINE)[1])


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def verdict(ratio, target):
    bound = float(target[1:])
    is_met = ratio >= bound if target[0] == "≥" else ratio <= bound
    return f"{target}×, {'met' if is_met else 'missed'}"


def compare(label, ours, baseline, rounds, unit, target):
    """Print the medians of alternating rounds.  A target is "≥ 0.5", "≤ 2" or None."""
    pairs = [(ours(), baseline()) for _ in range(rounds)]
    ratios = sorted(one / other for one, other in pairs)
    ratio = statistics.median(ratios)
    print_row(
        *label,
        *(f"{figure(statistics.median(side))}{unit}" for side in zip(*pairs, strict=True)),
        f"**{ratio:.2f}×** ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        verdict(ratio, target) if target else "none",
    )


BATCH = 20_000

# Version n has id n, and subjects have ten versions each.
IMPORT = f"""
    SELECT added FROM schemareg.import_registry(array(
        SELECT jsonb_build_object('subject', 's-' || (n - 1) / 10, 'version', (n - 1) %% 10 + 1,
                                  'id', n, 'schema', {ten_fields_in_sql("n")})
        FROM generate_series(%s::int, %s::int) n))
"""


def load(cluster, size):
    db = cluster.database()
    batches = ([first, min(first + BATCH - 1, size)] for first in range(1, size + 1, BATCH))
    assert sum(db.value(IMPORT, batch) for batch in batches) == size
