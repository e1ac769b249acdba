"""`--model` and its companions. Without it, nothing of `opinion/` is imported."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from consistency.cli.options import positive_number
from consistency.cli.output import complain, emit
from consistency.errors import InputError

if TYPE_CHECKING:
    from consistency.opinion.adviser import Adviser


def add_model(parser: ArgumentParser, requests: int = 20, seconds: int = 120, can_show: bool = True) -> None:
    group = parser.add_argument_group("a second opinion", "Sends the code around each finding to OPENAI_BASE_URL.")
    group.add_argument("--model", metavar="NAME", help="ask this language model whether each change was forgotten")
    for name, default in (("requests", requests), ("seconds", seconds)):
        text = f"the most {name} to spend in all (default: {default})"
        group.add_argument(f"--model-{name}", type=positive_number, default=default, metavar="N", help=text)
    if can_show:
        group.add_argument("--show-requests", action="store_true", help="print the requests, send none, and stop")


def adviser_for(options: Namespace) -> Adviser | None:
    """With a mistake in the environment it can still be asked, and gives a notice."""
    if not options.model:
        return None
    from consistency.opinion.adviser import Adviser
    from consistency.opinion.cache import DiskCache
    from consistency.opinion.endpoint import Endpoint

    endpoint = Endpoint(options.model, os.environ.get("OPENAI_BASE_URL", ""), os.environ.get("OPENAI_API_KEY", ""))
    return Adviser(endpoint, options.model_requests, options.model_seconds, DiskCache())


def open_adviser(options: Namespace) -> Adviser | None:
    """For a person at a terminal, who would rather hear of a mistake at once."""
    adviser = adviser_for(options)
    if options.show_requests:
        if adviser is None:
            raise InputError("`--show-requests` needs `--model NAME`. Any name serves, as nothing is sent.")
        return adviser._replace(preview=_show_and_stop)
    if adviser and adviser.endpoint.mistake:
        raise InputError(f"`--model` cannot be used: {adviser.endpoint.mistake}.")
    return adviser


def _show_and_stop(bodies: list[dict[str, Any]]) -> None:
    emit("".join(f"{json.dumps(body)}\n" for body in bodies))
    complain(f"Nothing was sent. Requests: {len(bodies)}.")
    sys.exit(0)
