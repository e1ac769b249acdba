"""The workflow files that a team pastes, or that `consistency init --workflow` writes."""

import re
from importlib.resources import files

from consistency.github.origin import find_origin

PLACEHOLDER_ACTION = "OWNER/consistency@REF"
CHECK_WORKFLOW = "consistency.yml"
REPLY_WORKFLOW = "consistency-replies.yml"

_PLACEHOLDER_NOTE = "# Replace OWNER and REF below with the account that hosts consistency and the commit to run.\n"
_ADVISORY_NOTE = (
    "# Advisory. To make it binding, set `fail-on: error` in both consistency workflows,",
    "# then require the `consistency` status in the branch's protection rules.",
)


def installed_action() -> str:
    """What follows `uses:` to run this very version; the placeholder unless it was installed from a GitHub."""
    origin = find_origin()
    is_github = origin and re.search(r"(^|\.)(github|ghe)\.", origin.host)
    return f"{origin.repository}@{origin.ref}" if origin and is_github else PLACEHOLDER_ACTION


def workflow_files(fail_on: str, action: str = PLACEHOLDER_ACTION) -> dict[str, str]:
    """Their text, by path from the repository's root. `action` is what follows `uses:`."""
    return {f".github/workflows/{name}": _fill(name, fail_on, action) for name in (CHECK_WORKFLOW, REPLY_WORKFLOW)}


def _fill(name: str, fail_on: str, action: str) -> str:
    text = files("consistency.github").joinpath("templates", name).read_text(encoding="utf-8")
    setting = [*(_ADVISORY_NOTE if fail_on == "never" else ()), f"fail-on: {fail_on}"]
    text = re.sub(r"(?m)^( +)fail-on: error$", lambda found: "\n".join(found[1] + line for line in setting), text)
    return _PLACEHOLDER_NOTE + text if action == PLACEHOLDER_ACTION else text.replace(PLACEHOLDER_ACTION, action)
