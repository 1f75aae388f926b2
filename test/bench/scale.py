"""What a large registry costs, beside a small one."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import finding
import httpx
from measure import (
    COMPARISON,
    UNIQUE,
    compare,
    figure,
    get,
    load,
    pgbench,
    post,
    print_heading,
    print_row,
    registry,
    seconds_of,
    ten_fields,
    ten_fields_in_sql,
    wrk,
)

from cluster import wait_until
from serving import private_megabytes, workers

SMALL = 1000

# The planner rightly scans a table of one page.
SCANNED = """
    SELECT coalesce(sum(seq_tup_read), 0)::bigint FROM pg_stat_user_tables
    WHERE schemaname = 'schemareg' AND pg_relation_size(relid) > 8192
"""


def sample_requests(size):
    """Requests about versions from all over the registry, which the cache cannot answer."""
    ids = random.Random(9).choices(range(1, size + 1), k=100_000)
    query = f"?unique={UNIQUE}"
    subjects = [f"/subjects/s-{(n - 1) // 10}" for n in ids]
    return {
        "By id": [get(f"/schemas/ids/{n}{query}") for n in ids],
        "Latest": [get(f"{subject}/versions/latest{query}") for subject in subjects],
        "Lookup": [post(s + query, ten_fields(n)) for s, n in zip(subjects, ids, strict=True)],
    }


def single_requests(small, large, size, options):
    few, many = sample_requests(SMALL), sample_requests(size)

    def read(cluster, requests):
        return lambda: 1e6 / wrk(cluster.url, requests, options.seconds)["rate"]

    # Counted, not timed, so that the small registry stays small.
    def write(cluster, subjects):
        subject = f"'s-' || :n::bigint % {subjects}"
        script = f"SELECT schemareg.register({subject}, {ten_fields_in_sql(':n::bigint')})"
        return lambda: 1e6 / pgbench(cluster, script, "--transactions=300")

    rows = [(name, read(large, many[name]), read(small, few[name])) for name in few]
    rows.append(("Register", write(large, size // 10), write(small, SMALL // 10)))
    print_heading(*COMPARISON)
    for name, ours, baseline in rows:
        label = (f"{name}, {size:,} versions", f"{SMALL:,} versions")
        compare(label, ours, baseline, options.rounds, " µs", "≤ 1.5")


def long_histories(cluster, options):
    db = cluster.database()
    fill = f"SELECT schemareg.register(%s, {ten_fields_in_sql('n')}) FROM generate_series(1, %s) n"
    for versions in (10, 1000):
        db.execute(fill, [f"history-{versions}", versions])

    def check(versions):
        schema = ten_fields_in_sql(":n::bigint")
        script = f"SELECT schemareg.is_compatible('history-{versions}', {schema})"
        return lambda: 1e6 / pgbench(cluster, script, "-T", options.seconds)

    for level, target in [("BACKWARD", "≤ 1.5"), ("BACKWARD_TRANSITIVE", "≤ 100")]:
        db.execute("SELECT schemareg.set_default_compatibility(%s)", [level])
        label = (f"{level} on a subject of 1,000 versions", "10 versions")
        compare(label, check(1000), check(10), options.rounds, " µs", target)


def while_listing(cluster):
    """The seconds that listing every subject takes, and the slowest uncached read meanwhile."""
    with ThreadPoolExecutor() as threads, cluster.http() as lister, cluster.http() as http:
        listing = threads.submit(seconds_of, lambda: lister.get("/subjects").raise_for_status())
        reads = []
        while not (listing.done() and reads):
            reads.append(seconds_of(lambda: http.ok("GET", f"/schemas/ids/1?n={len(reads)}")))
        return listing.result(), max(reads)


def first_answer(cluster):
    """Seconds from the database's first accepted connection to the first answer."""
    cluster.stop()
    cluster.run("pg_ctl", "start", "--no-wait", "-D", cluster.data, "--log", cluster.log_path)
    status = cluster.data / "postmaster.pid"
    with cluster.http() as http:
        while not (status.exists() and "ready" in status.read_text().split()):
            time.sleep(0.001)
        start = time.perf_counter()
        wait_until(lambda: http.get("/schemas/ids/1").is_success, ignoring=httpx.TransportError)
        return time.perf_counter() - start


def rows_scanned(cluster):
    """A restart makes every process report its counts."""
    return cluster.restart().database().value(SCANNED)


def run(options):
    size = options.versions
    with ExitStack() as stack:
        small, large = (stack.enter_context(registry()) for _ in range(2))
        load(large, size)
        load(small, SMALL)
        for cluster in (small, large):
            cluster.database().execute("VACUUM ANALYZE")

        scanned = rows_scanned(large)
        with large.http() as http:
            wait_until(lambda: http.get("/health").is_success, ignoring=httpx.TransportError)
        finding.compare_sizes(small, large, (SMALL, size), options)
        single_requests(small, large, size, options)
        long_histories(small, options)
        listing, slowest = while_listing(large)
        memory = sum(private_megabytes(pid) for pid in workers(large.database()))
        scanned = rows_scanned(large) - scanned

        print_heading(f"With {size:,} versions", "Figure")
        print_row(
            "Rows that the work above read by scanning a table of over one page", f"{scanned:,}"
        )
        print_row("Private memory of all the workers after it", f"{figure(memory)} MB")
        print_row("Listing every subject", f"{figure(listing * 1000)} ms")
        print_row("The slowest uncached read meanwhile", f"{figure(slowest * 1000)} ms")
        print_row(
            "From accepting connections to the first answer",
            f"{figure(first_answer(large) * 1000)} ms",
        )
