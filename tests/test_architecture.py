"""Data flows one way: no part of the package imports one that imports it."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import pairwise

from neighborwood.base.paths import PACKAGE


def test_parts_import_only_from_earlier_stages():
    uses = defaultdict(set)
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        uses[part] |= set(re.findall(r"from neighborwood\.(\w+)", file.read_text())) - {part}
    stages = ["read", "tidy", "fit", "checks", "figures", "report"]
    for earlier, later in pairwise(stages):
        uses[later].add(earlier)
    order = list(TopologicalSorter(uses).static_order())
    assert [part for part in order if part in stages] == stages
