"""An audit shows an opinion as the model's, and as plain text."""

import pytest

from .model_server import rates
from .twins import WARNING, start


@pytest.mark.parametrize(
    "form, shown",
    [("terminal", "`x` [red]<b>"), ("markdown", r"\<b\>"), ("html", r"`x` [red]\u003cb\u003e")],
)
def test_the_reason_stays_text(repo, model, form, shown):
    start(repo)
    repo.commit({"a.py": WARNING}, "Flush")
    model.reply = rates(95, "`x` [red]<b>")
    report = repo.run("audit", "--model", "any", "--format", form).out
    assert "The model puts" in report
    assert shown in report
