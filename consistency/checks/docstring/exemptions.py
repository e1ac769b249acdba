"""Whether a docstring speaks of this program, or of other software, or of the past."""

import builtins
import posixpath
import re
import sys

from consistency.checks.docstring.claims import Claim
from consistency.checks.docstring.code_search import CodeSearch
from consistency.git.trees import Tree

# Variables that the system, interpreters, CI services and common libraries read for themselves.
_WELL_KNOWN = re.compile(
    r"PATH|HOME|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|PWD|LANG(?:UAGE)?|TERM|COLORTERM|TZ|EDITOR|VISUAL|PAGER|BROWSER|DISPLAY"
    r"|HOSTNAME|TMP(?:DIR)?|TEMP|(?:LOCAL)?APPDATA|COLUMNS|LINES|CI|CC|CXX|\w*FLAGS|(?:NO|FORCE)_COLOR|VIRTUAL_ENV"
    r"|(?:HTTPS?|NO|ALL)_PROXY|SOURCE_DATE_EPOCH|(?:LOCAL_|NODE_|GROUP_)?(?:RANK|WORLD_SIZE)|MASTER_(?:ADDR|PORT)"
    r"|PYTHON\w+|\w+_CA_BUNDLE|JAVA_HOME|KUBECONFIG|[A-Z]+_VISIBLE_DEVICES"
)
_WELL_KNOWN_PREFIXES = frozenset(
    "LC LD DYLD XDG SSL SSH GIT GITHUB GITLAB RUNNER DOCKER KUBERNETES AWS AZURE GOOGLE GCP PIP UV CONDA PYTEST OTEL "  # noqa: SIM905
    "OMP MKL OPENBLAS MPI OMPI PMI SLURM CUDA CUDNN CUBLAS NVIDIA NVTE NCCL GLOO UCX ROCM HIP HCCL TORCH PYTORCH "
    "TRITON TF XLA JAX HF HUGGINGFACE TRANSFORMERS TOKENIZERS ACCELERATE WANDB MLFLOW RAY VLLM OPENAI ANTHROPIC GRPC "
    "DJANGO FLASK".split()
)
_OTHER_PROGRAMS = frozenset(
    "git docker kubectl pip uv conda pytest ruff mypy ssh curl rsync srun sbatch slurm mpirun torchrun nsys "  # noqa: SIM905
    "upstream".split()
)
_PAST = re.compile(
    r"(?i)\b(?:former(?:ly)?|previously|originally|used\s+to\s+(?:be|have|live|inline|call|read)|no\s+longer|regression"
    r"|(?:was|were|been)\s+(?:replaced|removed|renamed)|(?:ported|adapted|copied)\s+from|todo|in\s+(?:the|a)\s+future)\b"
)
_DENIED_BEFORE = re.compile(
    r"(?i)\b(?:replace[sd]|old|legacy|removed|instead\s+of|rather\s+than|unlike|ignores|not\s+(?:read|use|support)"
    r"|there\s+is\s+no)\s+(?:the\s+)?(?:env\w*\s+var\w*\s+)?\S*\Z"
)
_DENIED_AFTER = re.compile(
    r"\S*(?:\s+\w+){0,2}\s+(?:is\s+(?:ignored(?=[.,;])|not\s+(?:read|used|supported))|does\s+not\s+exist)"
)
_OPEN_PARSER = re.compile(
    r"parse_known_args|REMAINDER|ignore_unknown_options|\w(?<!\bArgument)(?<!\bOption)Parser\(|[A-Z]\w*\.\w+\(parser\)"
)
_PARSER = re.compile(r"(?<!Config)(?<!ML)Parser\(|add_argument\(|\bclick\.|\btyper\b|\btyro\b|\bfire\.|sys\.argv")


def is_well_known(variable: str, tree: Tree) -> bool:
    prefix = variable.partition("_")[0]
    is_own_package = f"{prefix.lower()}/__init__.py" in tree
    return bool(_WELL_KNOWN.fullmatch(variable)) or (prefix in _WELL_KNOWN_PREFIXES and not is_own_package)


def is_history(claim: Claim) -> bool:
    """Whether its own sentence says that the thing is gone, not there yet, or someone else's original."""
    sentence = re.split(r"[.;]\s", claim.before)[-1] + claim.name + re.split(r"[.;]\s", claim.after)[0]
    return bool(_PAST.search(sentence) or _DENIED_BEFORE.search(claim.before[-80:]) or _DENIED_AFTER.match(claim.after))


def runs_other_program(claim: Claim, search: CodeSearch) -> bool:
    """Whether it stands in an example of a command that is not the repository's."""
    in_command = claim.command and (claim.kind == "option" or _is_exported(claim))
    return bool(in_command and not claim.before.rstrip().endswith("export") and not _own_program(claim, search))


def is_about_others(claim: Claim, search: CodeSearch) -> bool:
    if claim.kind in ("variable", "setting"):
        if any(claim.name.lower().startswith(f"{package}_") for package in search.dependencies):
            return True
        if _is_exported(claim):  # examples tune the libraries below the program, unless the name is of its own family
            family = claim.name.partition("_")[0]
            if re.search(rf"\binstall\b.*\s{family.lower()}\b", claim.docstring.text):
                return True
            return not search.has(f"{family}_", (rf"""["']{family}_""", "environ|getenv"), claim.scope.module.path)
        return _names_others(claim.paragraph, search) if claim.kind == "setting" else _is_read_by_others(claim, search)
    if claim.kind == "option":
        if claim.command:
            program = _own_program(claim, search)
            return not (program and _lists_its_options(program, search))
        if _PARSER.search(search.code(claim.scope.module.path)):
            return not _lists_its_options(claim.scope.module.path, search) or _names_others(claim.paragraph, search)
        return _names_others(_topic(claim), search)
    return _is_foreign_helper(claim, search)


def _is_exported(claim: Claim) -> bool:
    return claim.after.startswith("=") and bool(claim.command or claim.before.rstrip().endswith("export"))


def _is_read_by_others(claim: Claim, search: CodeSearch) -> bool:
    """As in "Ray's `X` variable" and "`X`, which Ray reads"."""
    nearby = re.findall(r"(\S+)'s\s+\S*\Z", claim.before[-60:])
    nearby += re.findall(
        r"(?:(?:read|set|used|honou?red)\s+by|which|that)\s+(\S+)", re.split(r"[.;]\s", claim.after)[0]
    )
    return _names_others(" ".join(nearby), search)


def _is_foreign_helper(claim: Claim, search: CodeSearch) -> bool:
    qualifier = re.search(r"([\w./]*?)(?:\.|::)?\Z", claim.before[-120:])
    owner = qualifier[1] if qualifier else ""
    first, last = owner.partition(".")[0], owner.rpartition(".")[2]
    if owner.endswith(".py"):
        return not any(f"/{path}".endswith(f"/{owner}") for path in search.tree.python_files)
    if first in search.borrowed_names or first in sys.stdlib_module_names:
        return True
    if last[:1].isupper():
        return not _defines(last, search)
    if first not in ("", "self", "cls") and not _knows_qualifier(last, claim, search):
        return True
    topic = _topic(claim)
    classes = set(re.findall(r"\b[A-Z][a-z\d]+[A-Z]\w+", topic))
    names_their_class = not all(_defines(name, search) for name in classes)
    return (names_their_class or _names_others(topic, search)) and first not in ("self", "cls")


def _knows_qualifier(qualifier: str, claim: Claim, search: CodeSearch) -> bool:
    """It is a module or a name here. A stale one still shows as ours if the file has helpers of the same family."""
    here, family = claim.scope.module.path, f"_{claim.name.split('_')[1]}_"
    is_module = any(f"/{qualifier}/" in f"/{path.removesuffix('.py')}/" for path in search.tree.python_files)
    return is_module or family in search.code(here) or search.has(qualifier, (rf"{qualifier}\b",), here)


def _defines(cls: str, search: CodeSearch) -> bool:
    """The repository, or Python itself."""
    return hasattr(builtins, cls) or any(search.tree.python_with(f"class {cls}"))


def _topic(claim: Claim) -> str:
    """The docstring's summary and the claim's paragraph, without the types of arguments."""
    summary = re.split(r"\n\s*\n", claim.docstring.text, maxsplit=1)[0]
    return re.sub(r"\([^()\n]*\):", "", f"{summary}\n{claim.paragraph}")


def _names_others(text: str, search: CodeSearch) -> bool:
    """Whether it names a package that the repository imports, or a well-known program."""
    lowered = text.lower()
    words = {*re.findall(r"\w+", lowered), *re.findall(r"\w+", lowered.replace("-", "_"))}
    if words & _OTHER_PROGRAMS:
        return True
    for package in words & search.dependencies:
        # Many packages are named after plain words, so it must be written as a name.
        spellings = re.finditer(rf"(?i)\b{package.replace('_', '[-_]')}\b('s|\.\w|`)?", text)
        if any(found[1] or not found[0].islower() or not package.isalpha() for found in spellings):
            return True
    return False


def _own_program(claim: Claim, search: CodeSearch) -> str | None:
    """The repository's Python file that the example runs."""
    words = (claim.command or "").split()
    here = claim.scope.module.path
    for position, word in enumerate(words):
        if word.endswith(".py"):
            endings = [word.removeprefix("./"), posixpath.basename(word)]
        elif position and words[position - 1] == "-m":
            endings = [f"{word.replace('.', '/')}{ending}" for ending in (".py", "/__main__.py")]
        elif not position and word.replace("-", "_") in here.removesuffix(".py").split("/"):
            return here
        else:
            continue
        if "pytest" in words[:position]:
            return None
        return next(
            (p for end in endings for p in (here, *search.tree.python_files) if f"/{p}".endswith(f"/{end}")), None
        )
    return None


def _lists_its_options(path: str, search: CodeSearch) -> bool:
    """A program that borrows its parser, or passes options on, has more of them than the repository shows."""
    code = search.code(path)
    return bool(_PARSER.search(code)) and not _OPEN_PARSER.search(code)
