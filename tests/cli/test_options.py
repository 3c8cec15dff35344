import os
import random
import subprocess

import pytest

from planner.cli.options import COMMANDS, OPTIONS, match_solve, seconds, size
from planner.cli.parser import SYNOPSES, parse
from planner.solving.tables import HEURISTICS, STRATEGIES


def test_the_quick_match_agrees_with_argparse():
    generator = random.Random(1)
    matched = 0
    for _ in range(300):
        pieces = [["d.pddl"], [generator.choice(["p.pddl", "p.pddl", "check", "-", ""])]]
        for option in generator.choices(list(OPTIONS.values()), k=generator.randrange(4)):
            value = generator.choice(["3", "3", "3", "2.5", "1m", "x", "-1", "--json", ""])
            pieces.append([option.flag, value] if option.metavar else [option.flag])
        generator.shuffle(pieces)
        words = [word for piece in pieces for word in piece]
        if quick := match_solve(words):
            matched += 1
            assert quick == parse(words)
    assert matched > 80


def test_quantities():
    assert list(map(seconds, ["30", "0.5", "2s", "5M", "1h"])) == [30, 0.5, 2, 300, 3600]
    assert list(map(size, ["500", "500M", "500mb", "0.48828125GiB"])) == [500 << 20] * 4


@pytest.mark.parametrize("text", ["", "0", "-1", "nan", "inf", "1e999", "m", "3x"])
@pytest.mark.parametrize("read", [seconds, size])
def test_a_limit_is_positive_and_finite(read, text):
    with pytest.raises(ValueError):
        read(text)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "required: DOMAIN, PROBLEM"),
        ("d p --optiml", "did you mean --optimal?"),
        ("valdate d p plan", "did you mean validate?"),
        ("d p --time-limit soon", "--time-limit"),
        ("d p --optimal --heuristic ff", "ff"),
        ("graph d p -o states.jpg", "svg, png, pdf, dot"),
    ],
)
def test_usage_errors_come_before_any_file_is_read(plan, words, said):
    done = plan(*words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr


def test_a_usage_error_is_json_too(plan):
    code, result = plan.json("d", "p", "--nonsense")
    assert (code, result["status"]) == (2, "usage-error")


def test_help_names_everything(plan):
    done = plan("--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert tuple(SYNOPSES) == COMMANDS
    assert {*OPTIONS, *COMMANDS, *STRATEGIES, *HEURISTICS} <= set(done.stdout.split())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("plan val", "validate "),
        ("plan domains/blo", "domains/blocks/"),
        ("plan d p --opti", "--optimal "),
        ("plan d p --search ida", "idastar "),
        ("plan query d p f --af", "--after "),
        ("plan compare x --planners sy", "symk "),
    ],
)
def test_completion(plan, tmp_path, typed, offered):
    request = {"_ARGCOMPLETE": "1", "COMP_LINE": typed, "COMP_POINT": str(len(typed))}
    plan(env=os.environ | request | {"_ARGCOMPLETE_STDOUT_FILENAME": str(tmp_path / "offers")})
    assert (tmp_path / "offers").read_text() == offered


def test_bash_accepts_the_completion_code(plan):
    script = plan("--completion", "bash").stdout + "\ncomplete -p plan"
    assert subprocess.check_output(["bash", "-c", script], text=True).endswith(" plan\n")
