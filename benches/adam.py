"""Adam through POST /v1/networks beside scikit-learn and PyTorch: the same network, batches and epochs, one thread.

Needs numpy, scikit-learn and torch. Each figure is the least CPU time of three runs. lagcast's is that of the
whole server, so it includes reading the table, the second method and storing the result. Linux only.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from server import Server, print_table

ROWS = 2000
LEARNING_RATE = 0.001


@dataclass
class Case:
    inputs: int
    hidden: list[int]
    batch_size: int
    epochs: int

    def data(self) -> tuple[Any, Any]:
        """Standardised, so that the three losses are in the same units."""
        random = np.random.default_rng(1)
        x = random.standard_normal((ROWS, self.inputs))
        y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2 + random.standard_normal(ROWS) / 10
        return x.astype(np.float32), ((y - y.mean()) / y.std()).astype(np.float32)


def with_lagcast(server: Server, case: Case) -> tuple[float, float]:
    """CPU seconds, and the mean squared error on the training rows."""
    header = ",".join([*(f"x{column}" for column in range(case.inputs)), "y"])
    table = "\n".join(
        [
            header,
            *(",".join(f"{cell:.5f}" for cell in row) for row in np.column_stack(case.data())),
        ]
    )
    trainer = {
        "algorithm": "adam",
        "epochs": case.epochs,
        "patience": case.epochs,
        "validation": 0,
        "decay": 0,
    }
    rates = {"batch_size": case.batch_size, "learning_rate": LEARNING_RATE}
    options = "&".join(f"trainer.{name}={value}" for name, value in (trainer | rates).items())
    query = f"target=y&test_fraction=0&hidden={','.join(map(str, case.hidden))}&{options}"
    began = server.cpu_seconds()
    state = server.wait(f"/v1/networks/{server.json('POST', f'/v1/networks?{query}', table)['name']}")
    assert state["epochs_run"] == case.epochs
    return server.cpu_seconds() - began, state["loss"]


def with_scikit_learn(case: Case) -> tuple[float, float]:
    x, y = case.data()
    model = MLPRegressor(
        hidden_layer_sizes=case.hidden,
        activation="tanh",
        alpha=0,
        batch_size=case.batch_size,
        learning_rate_init=LEARNING_RATE,
        max_iter=case.epochs,
        n_iter_no_change=case.epochs,
        random_state=1,
    )
    began = time.process_time()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(x, y)
    return time.process_time() - began, float(np.mean((model.predict(x) - y) ** 2))


def with_pytorch(case: Case) -> tuple[float, float]:
    torch.manual_seed(1)
    x, y = map(torch.from_numpy, case.data())
    widths = pairwise([case.inputs, *case.hidden])
    layers = [part for inputs, units in widths for part in (torch.nn.Linear(inputs, units), torch.nn.Tanh())]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(case.hidden[-1], 1), torch.nn.Flatten(0))
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    began = time.process_time()
    for _ in range(case.epochs):
        for rows in torch.randperm(ROWS).split(case.batch_size):
            optimizer.zero_grad()
            torch.autograd.backward(torch.nn.functional.mse_loss(model(x[rows]), y[rows]))
            optimizer.step()
    return time.process_time() - began, torch.nn.functional.mse_loss(model(x), y).item()


def main() -> None:
    torch.set_num_threads(1)
    cases = [
        Case(3, [8], 32, 100),
        Case(3, [8], 200, 400),
        Case(48, [128, 128], 32, 50),
        Case(48, [128, 128], 200, 100),
    ]
    rows = []
    with Server("--threads", "1") as server, threadpool_limits(1):
        trainers: list[Callable[[Case], tuple[float, float]]]
        trainers = [partial(with_lagcast, server), with_scikit_learn, with_pytorch]
        for case in cases:
            rounds = [[train(case) for train in trainers] for _ in range(3)]
            results = [min(runs) for runs in zip(*rounds, strict=True)]
            own = results[0][0]
            rows.append(
                [
                    "-".join(map(str, [case.inputs, *case.hidden, 1])),
                    case.batch_size,
                    case.epochs,
                    f"{own * 1e3:.0f}",
                    *(f"{seconds / own:.1f}×" for seconds, _ in results[1:]),
                    ", ".join(f"{loss:.2g}" for _, loss in results),
                ]
            )
    print_table(
        [
            "network",
            "batch",
            "epochs",
            "lagcast, ms",
            "scikit-learn",
            "PyTorch",
            "their three losses",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
