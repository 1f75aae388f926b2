"""Searching and the first pages, in a large registry beside a small one."""

from measure import COMPARISON, compare, pgbench, print_heading

NEEDLE = """SELECT schemareg.register('needle', '{"type": "record", "name": "Order", "fields": [
    {"name": "passport", "type": "string", "confluent:tags": ["PII"]}]}')"""

# Each gives as many rows in the small registry as in the large.
QUERIES = {
    "`search()` for a common word and a rare one": "SELECT * FROM schemareg.search('order passp')",
    "`search()` for a word of every subject": "SELECT * FROM schemareg.search('fiel')",
    "`fields` by name": "SELECT * FROM schemareg.fields WHERE name = 'passport'",
    "`fields` by tag": "SELECT * FROM schemareg.fields WHERE 'PII' = ANY (tags)",
    "First page of `attention`": "SELECT * FROM schemareg.attention LIMIT 50",
    "First page of subjects": "SELECT schemareg.rest('GET', '/schemareg/v1/subjects?limit=50')",
}


def compare_sizes(small, large, sizes, options):
    def microseconds(cluster, query):
        return lambda: 1e6 / pgbench(cluster, query, "-T", 1)

    for cluster in (small, large):
        cluster.database().execute(NEEDLE)
    print_heading(*COMPARISON)
    for name, query in QUERIES.items():
        label = (f"{name}, {sizes[1]:,} versions", f"{sizes[0]:,} versions")
        sides = microseconds(large, query), microseconds(small, query)
        compare(label, *sides, options.rounds, " µs", "≤ 3")
