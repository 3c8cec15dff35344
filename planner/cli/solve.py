"""`plan DOMAIN PROBLEM`."""

from __future__ import annotations

import sys

from planner.api.solving import solve
from planner.api.tasks import load
from planner.cli.failures import CODES, exit_code, failure
from planner.cli.output import OutputError, complain, leave, refuse_overwriting, save, say, say_json
from planner.model.errors import Diagnostic, LimitError
from planner.solving.options import Options
from planner.views.mistakes import diagnostic_text
from planner.views.text import (
    comment,
    counted,
    plan_heading,
    plan_text,
    statistics_text,
    verdict_text,
    visit_text,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from planner.api.tasks import Task
    from planner.cli.options import Arguments
    from planner.cli.watch import Watch
    from planner.model.results import Plan, Result


class Run:
    """One solve. It keeps each plan as it is found, so that a signal or a limit loses none."""

    task: Task

    def __init__(self, arguments: Arguments, watch: Watch) -> None:
        self.arguments = arguments
        self.watch = watch
        self.as_text = not arguments["json"]
        self.lists_plans = arguments["all"] or arguments["top"] is not None
        self.plans: list[Plan] = []
        self.read_seconds: float | None = None

    def complete(self) -> NoReturn:
        arguments, watch = self.arguments, self.watch
        inputs = arguments["domain"], arguments["problem"]
        heuristic_file = (arguments["heuristic"] or "").rpartition(":")[0]
        refuse_overwriting([*inputs, heuristic_file], [arguments["plan_file"], arguments["html"]])
        started = watch.elapsed()
        self.task = load(*inputs)
        self.read_seconds = watch.elapsed() - started
        stop = None
        try:
            watch.delegate()
            result = solve(self.task, **self.options())
            watch.stop()
        except (KeyboardInterrupt, LimitError, MemoryError) as error:
            watch.stop()
            stop, result = error, failure(error)
        result = self.completed(result)
        unwritten = self.save_files(result)
        self.show(result, unwritten)
        leave(CODES["output-error"] if unwritten else exit_code(result, stop))

    def options(self) -> dict[str, Any]:
        arguments = self.arguments
        options = {name: arguments[name] for name in Options._fields if name in arguments}
        traced = arguments["trace"] or arguments["open_list"]
        return options | {
            "engine": arguments["engine"],
            "stages": arguments["stage"] or (),
            "time_limit": self.watch.remaining(),
            "on_plan": self.on_plan,
            # Text is written as the search goes, so there is no need to keep the trace.
            "trace": traced and not self.as_text,
            "observer": (lambda v: say(visit_text(v))) if traced and self.as_text else None,
        }

    def on_plan(self, plan: Plan) -> None:
        if self.lists_plans:
            self.plans.append(plan)
            if self.as_text:
                say(plan_text(self.task, plan, f"Plan {len(self.plans)}"))
            return
        self.plans = [plan]
        if self.arguments["anytime"]:
            if self.as_text:
                say(comment(plan_heading(plan, f"Found after {self.watch.elapsed():.2f} s")))
            if self.arguments["plan_file"]:
                try:
                    save(self.arguments["plan_file"], plan_text(self.task, plan, "Plan"))
                except OutputError:
                    pass  # The search goes on. The last plan's failure is the one reported.

    def completed(self, result: Result) -> Result:
        """With what only the command knows: the plans that a stop cut off, and the times."""
        if self.plans and not result.plans:
            result = result.replace(plans=tuple(self.plans), count=len(self.plans))
        seconds = {"read": self.read_seconds, **result.statistics.get("seconds", {})}
        seconds["total"] = self.watch.elapsed()
        return result.replace(statistics={**result.statistics, "seconds": seconds})

    def plans_text(self, result: Result) -> str:
        if self.lists_plans:
            numbered = enumerate(result.plans, 1)
            return "".join([plan_text(self.task, plan, f"Plan {n}") for n, plan in numbered])
        title = "Optimal plan" if result.optimal else "Plan"
        if result.status != "solved":
            title = "Best plan so far"
        return plan_text(self.task, result.plan, title) if result.plan else ""

    def save_files(self, result: Result) -> list[Diagnostic]:
        """Returns what went wrong, since the plan must still reach standard output."""
        unwritten = []
        try:
            if self.arguments["plan_file"] is not None and result.plans:
                save(self.arguments["plan_file"], self.plans_text(result))
        except OutputError as error:
            unwritten.append(Diagnostic("error", str(error)))
        return unwritten

    def show(self, result: Result, unwritten: list[Diagnostic]) -> None:
        sys.set_int_max_str_digits(0)  # A count of plans can have any number of digits.
        if self.as_text:
            say(self.text(result))
        else:
            from planner.views.data import result_data

            say_json(result_data(result.replace(diagnostics=(*result.diagnostics, *unwritten))))
        complain(unwritten)

    def text(self, result: Result) -> str:
        text = comment(*map(diagnostic_text, result.diagnostics)) + verdict_text(result)
        if self.arguments["statistics"]:
            text += statistics_text(result)
        if not self.lists_plans and not self.arguments["count"]:
            return text + self.plans_text(result)
        finished = result.status in ("solved", "unsolvable", "no-plan-within-bound")
        return text + comment(counted(result.count, "plan") + " so far" * (not finished))
