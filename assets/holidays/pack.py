#!/usr/bin/env python3
"""Writes table.zip, beside this file, from PyPI's `holidays` (MIT; see LICENSE here).

The entry `index` has a line for each country: its code, its three-letter code and its name. A country's entry has a
line for each holiday: the region (empty for the whole country), the name, and the days. The first day counts from
1970-01-01 and each other from the one before. A region lists only where it differs, so a line with no days takes a
holiday away, and one with no name says only that the region exists. Fields are parted by tabs.
"""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import holidays
from holidays.registry import COUNTRIES

YEARS = range(1990, 2051)


def days_by_name(country: str, region: str | None) -> dict[str, list[int]]:
    found = holidays.country_holidays(country, subdiv=region, years=YEARS, language="en_US")
    days: dict[str, set[int]] = defaultdict(set)
    for day in found:
        for name in found.get_list(day):
            # Remarks such as "(estimated)" would split one holiday into several.
            plain = re.sub(r"\s*\(.*\)", "", name) + " (observed)" * ("observed" in name)
            if plain != "Sunday" and day.year in YEARS:
                days[plain].add((day - date(1970, 1, 1)).days)
    return {name: sorted(days[name]) for name in days}


def lines(country: str, regions: list[str]) -> Iterator[str]:
    def line(region: str, name: str, days: list[int]) -> str:
        return f"{region}\t{name}\t{' '.join(str(b - a) for a, b in pairwise([0, *days]))}\n"

    national = days_by_name(country, None)
    yield from (line("", name, national[name]) for name in sorted(national))
    for region in regions:
        own = days_by_name(country, region)
        yield line(region, "", [])
        for name in sorted(own.keys() | national.keys()):
            if own.get(name) != national.get(name):
                yield line(region, name, own.get(name, []))


def main() -> None:
    warnings.simplefilter("ignore")
    regions = holidays.list_supported_countries(include_aliases=False)
    entries = {country: "".join(lines(country, regions[country])) for country in sorted(regions)}
    entries["index"] = "".join(f"{c[1]}\t{c[2]}\t{name.replace('_', ' ')}\n" for name, c in COUNTRIES.items())
    with zipfile.ZipFile(Path(__file__).with_name("table.zip"), "w") as archive:
        archive.comment = f"holidays {version('holidays')}".encode()
        for name, text in entries.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
