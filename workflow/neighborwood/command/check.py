"""The target `check`: every entry's data, tidied and counted, with nothing compiled or fitted."""

from collections.abc import Iterable

from neighborwood.base.errors import InputError
from neighborwood.config.scenarios import Dataset
from neighborwood.fit.preview import check_entry
from neighborwood.records import design
from neighborwood.records.tidy import build_series


def _remarks(dataset: Dataset) -> list[str]:
    if not dataset.is_records:
        return check_entry(dataset.entry)
    series, _ = build_series(dataset.entry, dataset.seed("history"))
    design.check_entry(series, dataset.entry)
    return []


def check_datasets(datasets: Iterable[Dataset]) -> None:
    """Print what each holds. Go on after a fault, so that one call finds them all."""
    faults = []
    for dataset in datasets:
        try:
            lines = _remarks(dataset)
        except InputError as error:
            faults.append(f"{dataset.name}: {error}")
        else:
            count = len(dataset.scenarios)
            print(f"{dataset.name}: ready for {count} scenario{'s' * (count > 1)}", flush=True)
            print("".join(f"  {line}\n" for line in lines), end="", flush=True)
    if faults:
        raise InputError("\n".join(faults))
