"""The commands that judge: `validate`, `explain` and `diff`. Each returns its exit code."""

import sys
from pathlib import Path

import planner
from planner.api.formulas import with_always
from planner.api.keywords import Limits
from planner.api.sources import Steps
from planner.api.validating import validate_source
from planner.cli.commands import answer, invalid
from planner.cli.destinations import destinations
from planner.cli.options import Arguments
from planner.cli.output import diagnostics_text, quietly
from planner.cli.watch import Watch
from planner.model.errors import UsageError
from planner.model.findings import Difference, Grades, Validation
from planner.model.formulas import counted, number_text
from planner.model.results import EXIT_CODES
from planner.reading.files import read_source
from planner.views import data, explanations, grades, text


def validate_command(arguments: Arguments, watch: Watch) -> int:
    domain, problem, plans = arguments["domain"], arguments["problem"], arguments["plan"]
    if len(plans) > 1 and (arguments["html"] or arguments["states"]):
        raise UsageError("--html and --states are for one plan, and there are several")
    page, table = destinations([arguments["html"], arguments["csv"]], [domain, problem, *plans])
    task = with_always(planner.load(domain, problem), arguments["always"] or ())
    watch.begin("validating")
    if len(plans) == 1:
        graded = Grades(
            ((plans[0], validate_source(task, read_source(plans[0]), arguments["states"])),)
        )
    else:
        graded = planner.grade(task, {name: Path(name) for name in plans})
    if arguments["gap"]:
        from planner.api.grading import with_best  # It loads the solver.

        watch.begin("solving")
        watch.delegate()
        graded = with_best(
            task,
            graded,
            {"time_limit": watch.remaining(), "memory_limit": arguments["memory_limit"]},
        )
    first = graded.plans[0][1]
    if len(plans) > 1:
        answer(arguments, watch, grades.grades_data(graded), grades.grades_text(graded))
    else:
        report, found = _validation_text(first), data.validation_data(first)
        if arguments["gap"]:
            found |= {"gap": graded.gap(first), "best": graded.best, "optimal": graded.optimal}
            if found["gap"] is not None:
                report += f"Gap: {number_text(found['gap'])}. {grades.best_line(graded)}"
        answer(arguments, watch, found, report)
    if table:
        table.save(grades.grades_csv(graded), watch.remaining)
    if page:
        page.save(quietly(lambda: planner.page(task, first)), watch.remaining)
    return 0 if all(validation for _, validation in graded.plans) else 1


def _validation_text(validation: Validation) -> str:
    report = text.steps_text(validation.actions, validation.states) if validation.states else ""
    lines = ["Invalid plan"]
    if plan := validation.plan:
        lines = [text.plan_heading(plan, "Valid plan"), *text.given_up_lines(plan)]
    report += "".join([f"{text.printable(line)}\n" for line in lines])
    return report + diagnostics_text(validation.diagnostics, sys.stdout)


def explain_command(arguments: Arguments, watch: Watch) -> int:
    from planner.api.pictures import format_of  # It loads the solver.

    domain, problem, file = arguments["domain"], arguments["problem"], arguments["plan"]
    output, only = arguments["output"], arguments["step"]
    if arguments["why_not"] is not None and (output is not None or only is not None):
        raise UsageError("--why-not asks about another plan, so it takes neither --step nor -o")
    format = "" if output is None else format_of(output)
    [picture] = destinations([output], [domain, problem, file or problem])
    task = with_always(planner.load(domain, problem), arguments["always"] or ())
    limits: Limits = {"time_limit": watch.remaining(), "memory_limit": arguments["memory_limit"]}
    plan: Steps | None = None if file is None else Path(file)
    watch.begin("explaining")
    try:
        if arguments["why_not"] is not None:
            watch.delegate()
            found = planner.why_not(task, arguments["why_not"], plan, **limits)
            report = explanations.alternative_text(task, found)
            answer(arguments, watch, explanations.alternative_data(found), report)
            return EXIT_CODES[found.result.status]
        if plan is None:
            result = planner.solve(task, **limits)
            if (plan := result.plan) is None:
                answer(arguments, watch, data.result_data(result), text.verdict_text(result))
                return EXIT_CODES[result.status]
        explanation = planner.explain(task, plan)
    except planner.InvalidPlan as failure:
        return invalid(arguments, watch, failure)
    if only is not None and not 1 <= only <= len(explanation.plan):
        raise UsageError(
            f"there is no step {only}: the plan has {counted(len(explanation.plan), 'step')}"
        )
    if arguments["json"]:
        answer(arguments, watch, explanations.explanation_data(explanation, only), "")
    else:
        answer(arguments, watch, {}, explanations.explanation_text(explanation, only))
    if picture:
        picture.save(quietly(lambda: planner.draw(explanation, format)), watch.remaining)
    return 0


def diff_command(arguments: Arguments, watch: Watch) -> int:
    names, problems = (arguments["domain"], arguments["other_domain"]), arguments["problem"]
    pairs = [[planner.load(name, problem) for name in names] for problem in problems]
    watch.begin("comparing")
    watch.delegate()
    found: list[tuple[str, Difference]] = []
    for problem, (one, other) in zip(problems, pairs, strict=True):
        left = watch.remaining()
        seconds = left and left / (len(problems) - len(found))
        difference = planner.diff(
            one, other, names=names, time_limit=seconds, memory_limit=arguments["memory_limit"]
        )
        found.append((problem, difference))
    # The shortest difference says the most. Failing that, a limit leaves the question open.
    problem, chief = min(
        found, key=lambda x: (x[1].status != "different", x[1].status == "same", len(x[1].actions))
    )
    report = grades.difference_data(problem, chief)
    report["problems"] = [grades.difference_data(*one) for one in found]
    answer(arguments, watch, report, "".join([grades.difference_text(*one) for one in found]))
    return {"same": 0, "different": 1, **EXIT_CODES}[chief.status]
