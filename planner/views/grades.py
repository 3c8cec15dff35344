"""The verdicts on many plans, and the difference between two domains."""

import csv
import io
from typing import Any

from planner.model.findings import Difference, Grades, Validation
from planner.model.formulas import counted, number_text
from planner.views.data import validation_data
from planner.views.text import aligned, comment, csv_cell, steps_text

COLUMNS = ("plan", "verdict", "length", "cost", "gap", "step", "reason")


def _row(grades: Grades, name: str, validation: Validation) -> tuple[Any, ...]:
    errors = [one.message for one in validation.diagnostics if one.severity == "error"]
    verdict, cost = ("valid", validation.plan.cost) if validation.plan else ("invalid", None)
    length = len(validation.actions) if validation.actions or validation.plan else None
    reason = "; ".join(errors).replace("\n", " ")
    return name, verdict, length, cost, grades.gap(validation), validation.step, reason


def best_line(grades: Grades) -> str:
    proved = "the optimum" if grades.optimal else "the best that is known, and not proved optimal"
    return "" if grades.best is None else f"Gaps are to {number_text(grades.best)}, {proved}.\n"


def grades_text(grades: Grades) -> str:
    rows = [tuple(map(str.title, COLUMNS))]
    for one in grades.plans:
        cells = ["" if cell is None else cell for cell in _row(grades, *one)]
        rows.append(tuple([cell if isinstance(cell, str) else number_text(cell) for cell in cells]))
    used = [column for column in zip(*rows, strict=True) if any(column[1:])]
    valid = sum([validation.valid for _, validation in grades.plans])
    total = f"{valid} of {counted(len(grades.plans), 'plan')} valid.\n"
    return "\n".join([*aligned(list(zip(*used, strict=True))), "", total]) + best_line(grades)


def grades_csv(grades: Grades) -> str:
    file = io.StringIO()
    rows = [map(csv_cell, _row(grades, *one)) for one in grades.plans]
    csv.writer(file).writerows([COLUMNS, *rows])
    return file.getvalue()


def grades_data(grades: Grades) -> dict[str, Any]:
    plans = [
        {"file": name, **validation_data(validation), "gap": grades.gap(validation)}
        for name, validation in grades.plans
    ]
    status = "valid" if all(validation for _, validation in grades.plans) else "invalid"
    return {"status": status, "plans": plans, "best": grades.best, "optimal": grades.optimal}


def difference_text(problem: str, difference: Difference) -> str:
    """All but the steps is a comment, so the text is a file of actions for `--after`."""
    if difference.status == "different":
        when = (
            f"after {counted(len(difference.actions), 'step')}"
            if difference.actions
            else "at the start"
        )
        steps = steps_text(difference.actions, ())
        return comment(f"{problem}: different {when}") + steps + comment(*difference.reasons)
    if difference.status != "same":
        return comment("\n  ".join([f"{problem}: {difference.status}", *difference.reasons]))
    count = difference.state_count
    why = f"on its {counted(count, 'reachable state')}" if count else "since they are written alike"
    return comment(f"{problem}: the same, {why}")


def difference_data(problem: str, difference: Difference) -> dict[str, Any]:
    return {
        "status": difference.status,
        "problem": problem,
        "steps": difference.steps,
        "reasons": difference.reasons,
        "states": difference.state_count,
    }
