"""Whatever the endpoint does, the result is an answer or a notice."""

import pytest

from .model_server import KEY, rates, says
from .twins import WARNING, check, severities, start

ANSWER = '{"probability": 5, "kind": "tidy", "reason": "Only {braces}."}'


@pytest.fixture(autouse=True)
def change(repo):
    start(repo)
    repo.write({"a.py": WARNING})


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{ANSWER}\n```",
        f'Given {{"a": 1}} and {{this}}:\n{ANSWER}\nI hope that {{"helps"',
        f"<think>{ANSWER.replace('5', '80')} or not?</think>{ANSWER}",
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": ANSWER}],
        ANSWER.replace("5", "5.0").replace("tidy", "Tidy").replace('{"p', '{"severity": "error", "p'),
    ],
)
def test_the_answer_is_found(repo, model, content):
    model.reply = says(content)
    report = check(repo).json
    assert report["findings"][0]["opinion"] == {"probability": 5, "kind": "tidy", "reason": "Only {braces}."}
    assert report["notices"] == []


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        *((says(ANSWER.replace("5", odd)), "not the JSON") for odd in ("101", "-1", "0.9", "true", "NaN", '"low"')),
        (says(ANSWER.replace("tidy", "other")), "not the JSON"),
        (says(ANSWER[:-9]), "not the JSON"),
        (says('{"a":' + "[" * 15_000), "not the JSON"),
        (says(None, refusal="I cannot."), "refused"),
        ((200, {"choices": [{"finish_reason": "length", "message": {"content": f"<think>{ANSWER}?"}}]}), "cut short"),
        ((200, b"<html>\xff"), "not the JSON"),
        ((200, {"choices": []}), "not the JSON"),
        ((200, b"{", ("Content-Length", "99")), "did not reply"),
        ((307, {}, ("Location", "/elsewhere")), "307"),
        ((400, {"error": {"message": f"Too long for {KEY}"}}), "Too long for ***"),
        ((401, {"error": {"message": f"Wrong key {KEY[:12]}…"}}), "check the key"),
        ((404, {"error": "no such model"}), "no such model"),
        ((429, {}, ("Retry-After", "3600")), "429"),
        ((503, b""), "503"),
    ],
)
def test_with_no_usable_reply_the_finding_stays_and_is_asked_about_again(repo, model, reply, said):
    model.reply = reply
    result = check(repo)
    assert (result.code, severities(result), result.json["findings"][0]["opinion"]) == (0, ["warning"], None)
    assert said in result.json["notices"][0]
    assert KEY[:12] not in result.out + result.err and len(model.bodies) <= 4
    model.reply = rates(5)
    assert severities(check(repo)) == ["note"]


def test_a_rate_limit_is_waited_out(repo, model, pauses):
    replies = iter([(429, {}, ("Retry-After", "7")), (503, {}), rates(5)])
    model.reply = lambda body: next(replies)
    assert (severities(check(repo)), pauses) == (["note"], [7, 2])


@pytest.mark.parametrize("option", ["temperature", "response_format"])
def test_an_option_that_is_rejected_is_left_out(repo, model, option):
    model.reply = lambda body: (400, {"error": {"message": f"No {option}"}}) if option in body else rates(5)
    assert (severities(check(repo)), len(model.bodies)) == (["note"], 2)


def test_a_reply_that_never_ends_is_given_up(repo, model):
    model.reply = 200, ...
    result = check(repo, "--model-seconds", "1")
    assert (result.code, severities(result)) == (0, ["warning"])
    assert "limit of 1 s" in result.json["notices"][0]


def test_a_server_that_is_down(repo, model):
    model.close()
    result = check(repo)
    assert (result.code, severities(result)) == (0, ["warning"])
    assert "did not reply" in result.json["notices"][0] and model.url not in result.out


def test_a_key_that_the_model_repeats_is_not_shown(repo, model):
    model.reply = rates(90, f"Your key is {KEY}.")
    assert check(repo).json["findings"][0]["opinion"]["reason"] == "Your key is ***."


@pytest.mark.parametrize(("key", "spelt", "shown"), [(KEY, KEY.replace("-", r"\u002d"), "***"), ("5", "Fine", "Fine")])
def test_the_key_is_hidden_in_the_reason_and_not_in_its_json(repo, model, monkeypatch, key, spelt, shown):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    model.reply = says(ANSWER.replace("Only {braces}.", spelt))
    assert check(repo).json["findings"][0]["opinion"] == {"probability": 5, "kind": "tidy", "reason": shown}


def test_any_time_limit_is_taken(repo, model):
    model.reply = rates(5)
    assert severities(check(repo, "--model-seconds", "9" * 20)) == ["note"]
