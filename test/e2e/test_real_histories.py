"""How often the review speaks on the histories of public repositories."""

import re
from collections import Counter, defaultdict

from governed import Schema


def histories(lines):
    """The versions of each path, oldest first.  A name is source@version/path."""
    found = defaultdict(list)
    for line in lines:
        source, version, path = re.fullmatch(r"([^@]*)@([^/]*)/(.*)", line["name"]).groups()
        revision = re.findall(r"\d+-\d+-\d+$", path)
        order = [int(number) for number in re.findall(r"\d+", revision[0] if revision else version)]
        found[source, path.removesuffix(revision[0]) if revision else path].append((order, line))
    return [[line for _, line in sorted(each, key=lambda pair: pair[0])] for each in found.values()]
