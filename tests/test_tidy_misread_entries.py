"""Filters and codes that would be misread, dead ends, and what `check` finds."""

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.clean_stands import false_alarm
from field_maps import changed, entry, stand, tidied
from misreadings import (
    AUTO,
    FIRST,
    GROWTH,
    LARGE,
    SURVIVAL,
    after,
    assert_true_growth,
    censuses,
    offered,
    refusal,
)
from neighborwood.base.errors import InputError
from neighborwood.fit.preview import check_stem_map
from neighborwood.plan.typed import restore_codes


def test_filters_read_the_census_that_they_are_about(tmp_path):
    later = after(5, codes=np.where(np.arange(300) < 25, "R", "M"))

    def focal(first, condition, **keys):
        keys = (
            {"plants": [first, later[:-30]], "focal": {"codes": condition}, "interval": 5}
            | GROWTH
            | keys
        )
        return len(tidied(tmp_path, **keys)[0].focal)

    coded = FIRST.assign(codes="M")
    assert [focal(one, {"not": "R"}) for one in (FIRST, coded)] == [245, 245]
    assert [focal(one, "M") for one in (FIRST, coded)] == [245, 245]
    assert focal(coded, {"not": "R", "at": "start"}) == 270
    with pytest.raises(InputError, match="could remove those that died"):
        focal(coded, {"not": "R"}, **SURVIVAL)


def test_a_changed_height_of_measurement_is_no_growth(tmp_path):
    files = [after(0, hom=1.3), changed(after(5, hom=1.3), 4, hom=2.5, size=3)]
    study, audit = tidied(tmp_path, plants=files, interval=5, **GROWTH)
    assert (len(study.focal), len(study.plants)) == (299, 300)
    assert "its height of measurement changed" in set(audit["reason"])


def test_a_pair_of_numbers_is_no_range(tmp_path):
    assert "size: {min: 10, max: 20}" in refusal(tmp_path, plants=LARGE, focal={"size": [10, 20]})
    strips = LARGE.assign(strip=LARGE.x // 20)
    assert (
        len(tidied(tmp_path, plants=strips, focal={"strip": [1, 3]})[0].focal)
        == strips["strip"].isin([1, 3]).sum()
    )


def test_codes_stay_as_they_were_typed(tmp_path):
    text = (
        "datasets:\n  a:\n    radius: 010\n    focal: {strip: [010, 1.10, 1:30], sp: NO, 07: "
        "{min: 5}}\n"
    )
    (tmp_path / "mine.yaml").write_text(text)
    restore_codes(config := yaml.safe_load(text), [tmp_path / "mine.yaml"])
    assert config["datasets"]["a"]["focal"] == {
        "strip": ["010", "1.10", "1:30"],
        "sp": "NO",
        "07": {"min": "5"},
    }


def test_species_in_the_id_words_for_a_response_and_zeros(tmp_path):
    table = pd.concat(
        censuses(2001, 2002).assign(species=name, x=lambda t, k=k: t.x + k)
        for k, name in enumerate("ab")
    )
    columns = {"census": "year", "id": ["species", "id"]}
    assert_true_growth(
        tidied(tmp_path, plants=table, columns=columns, neighbor_classes="conspecific", **GROWTH)[
            0
        ],
        2,
    )

    fates = {
        "plants": LARGE.assign(fate=np.resize(["alive", "alive", "Dead"], 1200)),
        "response": "fate",
        "family": "bernoulli",
    }
    assert (
        tidied(tmp_path, **fates, **offered(refusal(tmp_path, **fates), "response_codes"))[0]
        .focal["response"]
        .sum()
        == 800
    )

    files = [changed(FIRST, 0, size=0), changed(after(1), 1, size=0), changed(after(2), 1, size=0)]
    study, audit = tidied(tmp_path, plants=files, zero_size="dead", interval=1, **SURVIVAL)
    assert (study.focal["response"] == 0).sum() == 1 and audit["reason"].iloc[
        0
    ] == "not yet recruited"


@pytest.mark.parametrize(
    ("growth", "keys", "message"),
    [
        (LARGE["size"] / 7 + 1, {"covariates": "size"}, "follows exactly from size"),
        ((LARGE["size"] ** 0.7).round(2), {"covariates": "log(size)"}, "follows exactly from log"),
        (
            1 * (LARGE["size"] > 9),
            {"covariates": "size", "family": "bernoulli"},
            "separates growth",
        ),
        (LARGE.x // 20, {"groups": "strip"}, "the same throughout each level of strip"),
    ],
)
def test_a_foregone_response_is_refused_at_once(tmp_path, growth, keys, message):
    assert message in refusal(
        tmp_path, plants=LARGE.assign(growth=growth, strip=LARGE.x // 20), **keys
    )


def checked(folder, **keys):
    return check_stem_map(tidied(folder, **keys)[0], entry(folder, **keys))


def test_check_finds_what_a_fit_would_refuse(tmp_path):
    x, y = np.indices((16, 16)).reshape(2, -1) * 3.0
    with pytest.raises(InputError, match="equally crowded"):
        checked(tmp_path, plants=stand(256, x=x, y=y), size_exponent="none", **AUTO)
    with pytest.raises(InputError, match="matrix layout would have"):
        checked(tmp_path, plants=stand(2100, 100), layout="matrix")
    assert "seconds of CPU time" in checked(tmp_path, plants=LARGE)[1]


def test_all_faults_come_in_one_run(tmp_path):
    plants = changed(
        changed(changed(LARGE, 1, size="12?"), 2, y="n/d"), 3, species="Oak", growth="x"
    )
    message = refusal(tmp_path, plants=plants)
    assert message.startswith("4 faults") and all(
        f"column '{one}'" in message for one in ("size", "y", "species", "growth")
    )
    files = [
        changed(after(5, date="2013-06-01"), 0, x=9000),
        changed(after(0, date="2018-06-01"), 9, date="2013-07-01"),
    ]
    message = refusal(tmp_path, plants=files, **GROWTH)
    assert all(part in message for part in ("lies far from", "swapped", "gives an interval"))


def test_clean_stands_raise_no_question():
    assert [fault for number in range(12) if (fault := false_alarm(number, 1))] == []
