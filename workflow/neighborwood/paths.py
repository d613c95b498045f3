"""Where the Snakefile, the default config and the Stan programs are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the repository's top level inside the package; see pyproject.toml.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
STAN = ROOT / "stan"
