"""STATUS.md and a run's last lines, from what is on disk."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from neighborwood.base.job import FAULTS
from neighborwood.config.scenarios import NO_NEIGHBORS, STAND_IN, Dataset
from neighborwood.plan.datasets import Plan
from neighborwood.plan.published import SHIPPED, how_to_supply, is_published, published_files

RESULTS = Path("results")
STATUS = str(RESULTS / "STATUS.md")
_MOST_LINES = 20
_REMEDY = (
    "Try more draws (`sampling: {draws: 4000, adapt_delta: 0.95}`), a narrower prior for the "
    "parameter named, or a simpler model."
)


def _fits(dataset: Dataset) -> dict[str, dict]:
    """The record of each scenario that has been fitted."""
    records = {}
    for scenario in (*dataset.scenarios, NO_NEIGHBORS):
        with suppress(FileNotFoundError, json.JSONDecodeError):
            file = RESULTS / dataset.name / scenario / "provenance.json"
            records[scenario] = json.loads(file.read_text())
    return records


class Status:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        datasets = [*plan.listed(), *plan.stand_ins.values()]
        self.fits = {dataset.name: fits for dataset in datasets if (fits := _fits(dataset))}

    def unconverged(self) -> list[str]:
        return [
            f"{name}/{scenario}: {'; '.join(record['problems'])}"
            for name, fits in self.fits.items()
            for scenario, record in fits.items()
            if not record["converged"]
        ]

    def stand_ins(self) -> str:
        """A paragraph on the stand-ins that no real result has replaced yet."""
        names = [name for name in self.plan.datasets if name + STAND_IN in self.fits]
        names = [name for name in names if name not in self.fits]
        files = [source for name in names for source in published_files(self.plan[name])]
        simulated = f"SIMULATED stand-ins took the place of {', '.join(names)}."
        return f"{simulated}\n{how_to_supply(files)}" if names else ""

    def remarks(self) -> list[str]:
        """What a user should know about the entries and their data."""
        lines = [
            f"{name}: your files took the place of a published study's, whose other keys and "
            "priors still apply. To start afresh, give the entry another name."
            for name, dataset in self.plan.datasets.items()
            if name in SHIPPED and not is_published(dataset)
        ]
        for name in self.plan.datasets:
            # A study of format 1 lacks these keys, until a run tidies it anew.
            with suppress(FileNotFoundError, json.JSONDecodeError, KeyError):
                study = json.loads((RESULTS / name / "study" / "study.json").read_text())
                lines += [f"{name}: {remark}" for remark in study["description"]["remarks"]]
                if skipped := study["split"]["skipped"]:
                    counts = ", ".join(f"{level} ({count})" for level, count in skipped.items())
                    lines.append(f"{name}: skipped for too few responses: {counts}.")
            with suppress(FileNotFoundError, json.JSONDecodeError, KeyError):
                series = json.loads((RESULTS / name / "series" / "series.json").read_text())
                lines += [f"{name}: {remark}" for remark in series["remarks"]]
        return [" ".join(line.split()) for line in lines]

    def _dataset_row(self, name: str) -> str:
        dataset, fits = self.plan[name], self.fits[name]
        done = f"{len(fits.keys() & dataset.scenarios.keys())} of {len(dataset.scenarios)}"
        failed = sum(not record["converged"] for record in fits.values())
        data = "SIMULATED stand-in" if dataset.stand_in else "simulated" * dataset.simulates
        files = ["summary.csv", "comparison.csv", "audit.csv", "report.html"]
        links = [f"[{file}]({name}/{file})" for file in files if (RESULTS / name / file).exists()]
        return f"| `{name}` | {data or 'real'} | {done} | {failed} | {', '.join(links)} |"

    def markdown(self) -> str:
        header = "| dataset | data | scenarios fitted | not converged | files |\n" + "| --- " * 5
        shown = sorted([*RESULTS.glob("figures/*.png"), *RESULTS.glob("tables/*.md")])
        links = [f"- [{file.name}]({file.relative_to(RESULTS)})" for file in shown]
        unconverged = [f"- `{line}`" for line in self.unconverged()]
        sections = {
            "Datasets": "\n".join([f"{header}|", *map(self._dataset_row, self.fits)]),
            "Fits that failed their diagnostics": (
                "\n".join([*unconverged, "", _REMEDY]) if unconverged else "None."
            ),
            "Stand-ins": self.stand_ins().replace("\n  ", "\n- ") or "None in use.",
            "Remarks on the data": "\n\n".join(f"    {line}" for line in self.remarks()),
            "Figures and tables": "\n".join(links),
        }
        parts = [f"## {title}\n\n{text}\n" for title, text in sections.items() if text]
        return "\n".join(["# Status\n", *parts])

    def write(self) -> None:
        RESULTS.mkdir(exist_ok=True)
        merged = self.plan.config.model_dump(mode="json", exclude_unset=True)
        text = yaml.safe_dump(merged, sort_keys=False, allow_unicode=True)
        (RESULTS / "config.yaml").write_text(text, "utf-8")
        Path(STATUS).write_text(self.markdown(), "utf-8")

    def last_lines(self) -> list[str]:
        lines = [*self.remarks(), self.stand_ins()]
        if unconverged := self.unconverged():
            lines.append(f"NOT CONVERGED, so no result ({len(unconverged)}):")
            lines += [*(f"  {line}" for line in unconverged[:_MOST_LINES]), _REMEDY]
        lines.append(f"Results are in {RESULTS.resolve()}. Start with STATUS.md.")
        return [line for line in lines if line]


def forget_faults() -> None:
    shutil.rmtree(FAULTS, ignore_errors=True)


def announce(plan: Plan, failed: bool = False) -> None:
    status = Status(plan)
    if status.fits:
        with suppress(OSError):  # A full disk must not hide the message that says so.
            status.write()
    lines = status.last_lines() if status.fits else []
    if failed:
        lines += sorted({fault.read_text("utf-8") for fault in FAULTS.glob("*")})
    if lines:
        print("", *lines, "", sep="\n", file=sys.stderr)
