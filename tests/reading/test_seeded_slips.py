"""One random slip at a time in each bundled file. The first message should be on its line."""

import random
import re

from planner.model.errors import InputError
from planner.reading.files import text_source
from planner.reading.tasks import read_task
from tests.tasks import DOMAINS

TOKEN = re.compile(r";.*|([()]|[^\s()]+)")


def tokens(text):
    return [match for match in TOKEN.finditer(text) if match[1]]


def spliced(text, start, end, new=""):
    return text[:start] + new + text[end:], text.count("\n", 0, start) + 1


def drop_parenthesis(text, rng):
    return spliced(text, *rng.choice([t for t in tokens(text) if t[0] in "()"]).span())


def add_parenthesis(text, rng):
    token, added = rng.choice(tokens(text)), rng.choice("()")
    at = token.start() if added == "(" else token.end()
    return spliced(text, at, at, added)


def misspell(text, rng):
    token = rng.choice([t for t in tokens(text) if t[0].lstrip("?:")[:1].isalpha()])
    at = rng.randrange(token.start() + (token[0][0] in "?:"), token.end())
    options = [(at, at, text[at]), (at, at + 1, "q")]
    if len(token[0]) > 3:
        options.append((at, at + 1, ""))
    if at + 1 < token.end():
        options.append((at, at + 2, text[at + 1] + text[at]))
    return spliced(text, *rng.choice(options))


def drop_argument(text, rng):
    atoms = re.finditer(r";.*|\((?!domain|problem)[a-z][^\s()]*((?: [^\s()-][^\s()]*)+)\)", text)
    atom = rng.choice([match for match in atoms if match[1]] or [None])
    if atom is None:
        return None
    start, end = rng.choice(list(re.finditer(r" \S+", atom[1]))).span()
    return spliced(text, atom.start(1) + start, atom.start(1) + end)


def drop_question_mark(text, rng):
    token = rng.choice([t for t in tokens(text) if t[0][0] == "?"] or [None])
    return token and spliced(text, token.start(), token.start() + 1)


SLIPS = [drop_parenthesis, add_parenthesis, misspell, drop_argument, drop_question_mark]


def outcomes(slip, pairs, rounds):
    """For each slip that leaves the task faulty: its file, its line and the first message."""
    rng = random.Random(slip.__name__)
    for paths in pairs:
        sound = [text_source(path.read_text(encoding="utf-8"), str(path)) for path in paths]
        for which in (0, 1) * rounds:
            made = slip(sound[which].text, rng)
            if not made:
                continue
            sources = list(sound)
            sources[which] = sound[which].replace(text=made[0])
            try:
                said = read_task(*sources).warnings
            except InputError as error:
                said = error.diagnostics
            # Some slips leave sound PDDL, as a new name for an action does.
            if said:
                yield sources[which], made[1], said[0]


def test_first_message_is_on_the_line_of_the_slip():
    problems = sorted(p for p in DOMAINS.glob("*/*.pddl") if p.name != "domain.pddl")
    pairs = [(problem.with_name("domain.pddl"), problem) for problem in problems]
    found = [outcome for slip in SLIPS for outcome in outcomes(slip, pairs, rounds=3)]
    wrong = [
        f"{source.file}:{line} gave {said}"
        for source, line, said in found
        if (said.place.file, said.place.line) != (source.file, line)
    ]
    assert len(found) >= 400
    assert len(wrong) <= 0.05 * len(found), "\n".join(wrong)
