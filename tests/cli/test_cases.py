"""Each folder of tests/cases is a small task, with its right answer in expect.toml."""

import tomllib
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parents[1] / "cases").iterdir())
# Their proofs come only after searches that would take minutes as plain Python.
HEAVY = ("two-tiles-swapped", "one-corner-lit", "parcel-too-heavy")
MARKED = [pytest.param(c, marks=() if c.name in HEAVY else pytest.mark.uncompiled) for c in CASES]
EXIT_CODES = {"solved": 0, "unsolvable": 11, "input-error": 31, "unsupported": 34}


@pytest.mark.parametrize(
    "mode", [[], ["--optimal"], ["--anytime"]], ids=["default", "optimal", "anytime"]
)
@pytest.mark.parametrize("case", MARKED, ids=lambda case: case.name)
def test_case(plan, case, mode):
    expected = tomllib.loads((case / "expect.toml").read_text("utf-8"))
    outcome = expected["outcome"]
    code, result = plan.json("domain.pddl", "problem.pddl", *mode, cwd=case)
    assert (result["status"], code) == (outcome, EXIT_CODES[outcome])

    errors = [found for found in result["diagnostics"] if found["severity"] == "error"]
    if outcome == "solved":
        assert (result["plans"][0]["cost"], result["optimal"]) == (
            pytest.approx(expected["cost"], rel=1e-15),
            True,
        )
    if outcome == "input-error":
        assert errors[0]["file"] == expected["file"]
        assert errors[0]["line"] == expected.get("line", errors[0]["line"])
    said = " ".join([*result["reasons"], *(error["message"] for error in errors)]).lower()
    assert [word for word in expected.get("mentions", []) if word.lower() not in said] == []
