"""The manual's examples, for the tests that run them."""

import re
import textwrap

from cluster import TOP


def examples(page):
    """The text of each fenced block, in order."""
    blocks = re.findall(r"```\w*\n(.*?)\n *```", (TOP / "docs" / page).read_text(), re.DOTALL)
    return [textwrap.dedent(block) for block in blocks]
