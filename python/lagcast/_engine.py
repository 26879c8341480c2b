"""Parquet in and Parquet out, through the command or a server."""

import json
import os
import shutil
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Sequence
from http import HTTPStatus
from http.client import HTTPException
from importlib.metadata import distribution
from pathlib import Path

from lagcast._errors import InputError, LagcastError

_INPUT_AT_FAULT = 2
_SOME_KEYS_FAILED = 3
_INPUT_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)

Pairs = Sequence[tuple[str, str]]


def command() -> str:
    """The binary that came in this wheel, whatever else is on the PATH."""
    installed = [file.locate() for file in distribution("lagcast").files or [] if file.stem == "lagcast"]
    # `pip install --target` moves it after recording its place.
    folders = [*(Path(file).parent for file in installed), Path(__file__).parents[1] / "bin"]
    for folder in folders:
        if found := shutil.which(folder / "lagcast"):
            return str(found)
    raise LagcastError("the `lagcast` command is not where pip put it; install the wheel again", "no_command")


def run_here(body: bytes, options: Pairs, timeout: float | None) -> bytes:
    arguments = [command(), "forecast", "--json-errors", "--", "-", *(f"{name}={value}" for name, value in options)]
    try:
        ended = subprocess.run(arguments, input=body, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        raise LagcastError(f"there was no answer within `timeout`, {timeout} seconds", "timeout") from None
    if ended.returncode in (0, _SOME_KEYS_FAILED):
        return ended.stdout
    said = ended.stderr.decode(errors="replace").strip()
    raise _error(ended.stdout, ended.returncode == _INPUT_AT_FAULT, f"lagcast ended with {ended.returncode}. {said}")


def run_at(url: str, api_key: str | None, body: bytes, options: Pairs, timeout: float | None) -> bytes:
    if not url.lower().startswith(("http://", "https://")):
        raise InputError("`url` must start with http:// or https://", "invalid_option")
    address = f"{url.rstrip('/')}/v1/forecast?{urllib.parse.urlencode(options)}"
    request = urllib.request.Request(address, body, {"Content-Type": "application/vnd.apache.parquet"})
    if key := api_key or os.environ.get("LAGCAST_API_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urllib.request.urlopen(request, timeout=timeout) as reply:
            return bytes(reply.read())
    except urllib.error.HTTPError as refusal:
        with refusal:
            said = f"{url} answered {refusal.code} {refusal.reason}"
            error = _error(refusal.read(), refusal.code in _INPUT_STATUSES, said)
    except TimeoutError:
        raise LagcastError(f"there was no answer within `timeout`, {timeout} seconds", "timeout") from None
    except (OSError, HTTPException) as cause:
        raise LagcastError(f"{url} did not answer: {cause}", "unreachable") from cause
    # Out here, its context is not the open reply, which a worker could not pickle.
    raise error


def _error(reply: bytes, is_input_at_fault: bool, otherwise: str) -> LagcastError:
    """A proxy's page or a killed process leaves no problem to read."""
    try:
        problem = json.loads(reply)
        detail, code = problem["detail"], problem["code"]
    except (ValueError, LookupError, TypeError):
        return LagcastError(otherwise.strip())
    choices = {choice["option"]: choice["values"] for choice in problem.get("choices", [])}
    for option, values in choices.items():
        detail += "\n  try " + " or ".join(f"{option}={value!r}" for value in values)
    return (InputError if is_input_at_fault else LagcastError)(detail, code, choices)
