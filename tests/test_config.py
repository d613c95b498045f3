"""The config as a whole: messages, scenarios, seeds and simulated entries."""

import json
import subprocess
import sys

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from openpyxl import Workbook

from neighborwood.base.errors import InputError
from neighborwood.command.starter import write_starter
from neighborwood.config.schema import editor_schema
from neighborwood.config.simulate import SimulatedEntry
from neighborwood.plan.datasets import Plan
from neighborwood.plan.level_folders import read_levels, write_levels
from neighborwood.plan.startup import refuse_repeated_keys
from neighborwood.simulate.tables import simulate_tables
from project import REPOSITORY, STAND

MAP = {"plants": "stems.csv", "response": "growth", "family": "normal", "radius": 10}
SHIPPED = yaml.safe_load((REPOSITORY / "config.yaml").read_text())


def dataset(entry, name="stand", **top_level):
    return Plan({"datasets": {name: entry}} | top_level)[name]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (MAP | {"radious": 5}, "datasets > stand: unknown key 'radious'. Did you mean 'radius'?"),
        (MAP | {"kernel": ["gaussian", "gauss"]}, "stand > kernel: .*'exponential'.*not 'gauss'"),
        (MAP | {"radius": -1}, "stand > radius: .*greater than 0"),
        (MAP | {"family": "binomial"}, "stand: Family binomial needs `trials`"),
        (MAP | {"priors": {"decay": "normal(0)"}}, "stand > priors > decay: .*normal.mean, sd."),
        ({k: v for k, v in MAP.items() if k != "family"}, "stand: the key `family` is required"),
        ({"recods": "a.csv", "native_total": 9}, "Did you mean 'records'?"),
        ("stems.csv", "stand: expected indented"),
        (STAND | {"plants": "stems.csv"}, "both `plants` and `simulate`"),
    ],
)
def test_a_fault_is_named_with_its_place(entry, said):
    with pytest.raises(InputError, match=said):
        dataset(entry)


@pytest.mark.parametrize("name", ["../up", "a b", "a.stand-in", "Figures", "-n", "{x}", ""])
def test_a_name_must_be_a_free_and_safe_folder(name):
    with pytest.raises(InputError, match="folder"):
        dataset(MAP, name)


def test_a_repeated_key_is_refused():
    text = "datasets:\n  stand:\n    radius: 5\n    radius: 10\n"
    with pytest.raises(InputError, match="'radius' on line 3 and again on line 4"):
        refuse_repeated_keys(yaml.compose(text), "mine.yaml")


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.floats(1e-7, 1e17), min_size=2, max_size=5, unique=True))
def test_sweeping_a_value_renames_and_reseeds_nothing(radii):
    alone, swept = (dataset(MAP | {"radius": given}) for given in (radii[-1], radii))
    (name,) = alone.scenarios
    assert len(swept.scenarios) == len(radii)
    assert swept.fit_settings(name) == alone.fit_settings(name)
    assert len({swept.seed(one) for one in swept.scenarios}) == len(radii)


def test_a_seed_depends_on_the_config_seed_and_the_names_alone():
    among_others = Plan({"datasets": {"first": MAP, "stand": MAP}})
    assert among_others["stand"].seed("a") == dataset(MAP).seed("a")
    assert among_others["first"].seed("a") != dataset(MAP).seed("a")
    assert dataset(MAP, seed=2).seed("a") != dataset(MAP).seed("a")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sets(st.text(max_size=4) | st.sampled_from(["Acer", "acer", "..", "a/b", "a_b"])))
def test_every_level_gets_its_own_safe_folder(tmp_path_factory, levels):
    file = tmp_path_factory.mktemp("levels") / "levels.json"
    write_levels(levels - {""}, file)
    folders = read_levels(file)
    assert set(folders.values()) == levels - {""}
    assert len({folder.casefold() for folder in folders}) == len(folders)
    assert not [folder for folder in folders if "/" in folder or folder.startswith(".")]


def test_only_published_files_have_stand_ins():
    assert len(Plan(SHIPPED).stand_ins) == 4
    own = {"medfish": {"records": "mine.csv"}, "germination": MAP, "strangler_fig": None}
    plan = Plan({"datasets": SHIPPED["datasets"] | own})
    assert list(plan.stand_ins) == ["germination_two_intercepts.stand-in"]
    assert "fig6" not in plan.figures
    without_paper = Plan({"reproduce": False, "datasets": SHIPPED["datasets"] | own})
    assert without_paper.by_default == ["germination", "medfish"]


def test_simulated_growth_follows_the_published_equation():
    entry = Plan(SHIPPED)["simulated_growth"].entry
    plants = simulate_tables(SimulatedEntry.of(entry))["plants"]
    x, y, size = (plants[column].to_numpy() for column in ("x", "y", "size"))
    distance = np.hypot(x[:, None] - x, y[:, None] - y)
    is_neighbor = (distance <= 10) & ~np.eye(500, dtype=bool)
    crowding = (is_neighbor * size**0.1 * np.exp(-0.05 * distance**2)).sum(axis=1)
    noise = plants["growth"] - (0.8 + 0.2 * size + 0.035 * crowding)
    assert abs(noise.mean()) < 4 * 0.01 / np.sqrt(500)
    assert noise.std() == pytest.approx(0.01, rel=4 / np.sqrt(2 * 500))


def test_simulated_data_ignore_what_is_only_fitted():
    changes = {"radius": [3, 6], "priors": {"sigma": "exponential(2)"}, "boundary": "auto"}
    first, second = dataset(STAND), dataset(STAND | changes, seed=7)
    assert SimulatedEntry.of(first.entry) == SimulatedEntry.of(second.entry)


def test_planning_needs_only_what_snakemake_brings():
    """With conda deployment, the Python that reads the Snakefile has no scientific libraries."""
    modules = [f"neighborwood.plan.{name}" for name in ("status", "startup", "digests")]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY / "workflow")
    assert not {b"numpy", b"pandas", b"scipy", b"shapely", b"pooch"} & set(loaded.split())


def test_the_editors_schema_is_current_and_accepts_what_we_ship():
    text = (REPOSITORY / "workflow" / "schemas" / "config.schema.json").read_text("utf-8")
    assert text.strip() == editor_schema(), "Regenerate it; see neighborwood.config.schema."
    validator = Draft202012Validator(json.loads(text))
    for file in (REPOSITORY / "config.yaml", *REPOSITORY.glob("docs/examples/*.yaml")):
        validator.validate(yaml.safe_load(file.read_text("utf-8")))
    assert not validator.is_valid({"datasets": {"stand": MAP | {"radious": 5}}})


@pytest.mark.parametrize(
    ("text", "is_records"),
    [("year,aliens\n1990,3\n1991,4\n", True), ("gx,gy,dbh,growth\n1,2,3,4\n9,8,7,6\n", False)],
)
def test_init_writes_a_valid_entry_of_the_right_kind(tmp_path, text, is_records):
    (file := tmp_path / "check: 1.csv").write_text(text)
    write_starter(tmp_path / "config.yaml", [file])
    (written,) = Plan(yaml.safe_load((tmp_path / "config.yaml").read_text())).datasets.values()
    assert written.is_records == is_records and written.sources[0].path == str(file)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Taxon,FirstRecord,height", {"columns": {"year": "FirstRecord", "species": "Taxon"}}),
        ("quad,trackID,x,y,area", {"plot": "quad", "id": "trackID", "size": "area"}),
    ],
)
def test_init_tells_species_lists_from_quadrats_in_the_chosen_sheet(tmp_path, header, expected):
    names, book = header.split(","), Workbook()
    for sheet in (book.active, book.create_sheet("mine")):
        for row in [
            names,
            *([k % 4, k, k * 7 % 10, k * 3 % 11, 5][: len(names)] for k in range(60)),
        ]:
            sheet.append(row)
    book.save(file := tmp_path / "data.xlsx")
    with pytest.raises(InputError, match="--table"):
        write_starter(tmp_path / "config.yaml", [file])
    write_starter(tmp_path / "config.yaml", [file], "mine")
    (entry,) = yaml.safe_load((tmp_path / "config.yaml").read_text())["datasets"].values()
    assert expected.items() <= (entry if "records" in entry else entry["columns"]).items()
