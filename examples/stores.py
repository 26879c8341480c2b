"""Writes a small chain's daily sales to 10 March 2026 with its plan of promotions, and the three weeks after."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

FIRST, TODAY = date(2025, 6, 1), date(2026, 3, 11)
STORES = {"north": 1.0, "south": 2.0, "west": 0.6}
PRODUCTS = {"tea": 40.0, "jam": 15.0, "oil": 6.0}


def rows(first: date, end: date, sold_until: date) -> Iterator[str]:
    yield "date,store,sku,promo,units\n"
    for day in (first + timedelta(step) for step in range((end - first).days)):
        # Every store has the same weather, so its errors do not cancel.
        weather = random.Random(str(day)).gauss(1, 0.08) * (1.4 if day.weekday() == 5 else 1)
        for store, size in STORES.items():
            for sku, rate in PRODUCTS.items():
                promo = random.Random(f"{day.toordinal() // 4}{sku}").random() < 0.2
                mean = size * rate * weather * (1.8 if promo else 1)
                units = max(0, round(random.Random(f"{day}{store}{sku}").gauss(mean, mean**0.5)))
                if (store, sku) == ("south", "jam") and TODAY - timedelta(4) <= day < TODAY:
                    units = 0
                is_launched = (store, sku) != ("west", "oil") or day >= TODAY
                if is_launched:
                    yield f"{day},{store},{sku},{promo:d},{units if day < sold_until else ''}\n"


Path("stores.csv").write_text("".join(rows(FIRST, TODAY + timedelta(weeks=8), TODAY)))
Path("march.csv").write_text("".join(rows(TODAY, date(2026, 4, 1), date.max)))
