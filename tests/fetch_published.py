"""Fill a folder with the published files that tests read: python tests/fetch_published.py FOLDER"""

import shutil
import sys
from pathlib import Path

import yaml

from neighborwood.base.paths import ROOT
from neighborwood.plan.datasets import Plan
from neighborwood.plan.published import FILES
from neighborwood.read.sources import locate

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    sources = [source for files in FILES.values() for source in files]
    for config in (ROOT / "config.yaml", *ROOT.glob("docs/examples/*.yaml")):
        for dataset in Plan(yaml.safe_load(config.read_text("utf-8"))).datasets.values():
            sources += [source for source in dataset.sources if source.url]
    for source in sources:
        shutil.copy(locate(source), folder / source.name)
