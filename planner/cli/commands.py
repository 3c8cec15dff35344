"""The commands about a model. Each returns its exit code."""

import sys
from typing import Any

import planner
from planner.api.formulas import with_always
from planner.cli.destinations import destinations
from planner.cli.options import Arguments
from planner.cli.output import OutputError, diagnostics_text, quietly, say, say_json
from planner.cli.watch import Watch
from planner.model.formulas import counted
from planner.model.results import EXIT_CODES
from planner.situations.interpreter import InvalidPlan
from planner.situations.notation import written
from planner.views import data, text


def answer(arguments: Arguments, watch: Watch, as_json: dict[str, Any], as_text: str) -> None:
    watch.stop()
    if arguments["json"]:
        say_json(as_json)
    else:
        say(as_text)


def invalid(arguments: Arguments, watch: Watch, failure: InvalidPlan) -> int:
    errors = [planner.Diagnostic("error", str(failure), failure.place)]
    report = data.diagnostics_data("invalid", errors)
    answer(arguments, watch, report, diagnostics_text(errors, sys.stdout))
    return 1


def check_command(arguments: Arguments, watch: Watch) -> int:
    watch.begin("checking")
    findings = planner.check(arguments["domain"], arguments["problem"])
    severities = [diagnostic.severity for diagnostic in findings.diagnostics]
    counts = [counted(severities.count(kind), kind) for kind in ("error", "warning")]
    answer(
        arguments,
        watch,
        data.diagnostics_data(findings.status, findings.diagnostics),
        diagnostics_text(findings.diagnostics, sys.stdout) + ", ".join(counts) + "\n",
    )
    return EXIT_CODES.get(findings.status, 0)


def query_command(arguments: Arguments, watch: Watch) -> int:
    task = planner.load(arguments["domain"], arguments["problem"])
    watch.begin("answering")
    try:
        found = planner.query(task, arguments["formula"], arguments["after"] or "")
    except planner.InvalidPlan as failure:
        return invalid(arguments, watch, failure)
    answer(arguments, watch, data.answer_data(found), text.answer_text(found))
    return 0


def axioms_command(arguments: Arguments, watch: Watch) -> int:
    theory = planner.axioms(arguments["domain"])
    answer(arguments, watch, {"status": "ok", **written(theory)}, f"{theory}\n")
    return 0


def graph_command(arguments: Arguments, watch: Watch) -> int:
    from planner.api.pictures import READABLE, format_of  # It loads the solver.

    domain, problem, output = arguments["domain"], arguments["problem"], arguments["output"]
    format = "" if output is None else format_of(output)
    [picture] = destinations([output], [domain, problem])
    task = with_always(planner.load(domain, problem), arguments["always"] or ())
    watch.begin("exploring")
    plan = None
    if output:
        result = planner.solve(task)
        if result.status in ("timeout", "out-of-memory"):
            raise planner.LimitError(result.status)
        plan = result.plan or planner.Plan((), 0)
    states = planner.graph(
        task,
        plan,
        keep=READABLE if output else 0,
        memory_limit=arguments["memory_limit"],
        on_progress=watch.on_progress,
    )
    size = text.graph_caption(states) if output else text.graph_size(states)
    answer(arguments, watch, data.graph_data(states), size + "\n")
    if picture:
        picture.save(quietly(lambda: planner.draw(states, format)), watch.remaining)
    return 0


def examples_command(arguments: Arguments, watch: Watch) -> int:
    try:
        found = planner.examples(arguments["dir"])
    except OSError as error:
        raise OutputError(arguments["dir"], error) from error
    width = max(map(len, found))
    lines = [
        f"{name:{width}}  {' '.join(file.name for file in files if file.stem != 'domain')}\n"
        for name, files in found.items()
    ]
    if arguments["dir"] is None:
        lines.append("\nEach has a domain.pddl. `plan examples DIR` copies them all to DIR.\n")
    else:
        first = [str(file) for file in found["blocks"] if file.stem in ("domain", "sussman")]
        lines.append(f"\nCopied. Try: plan {' '.join(first)}\n")
    paths = {name: list(map(str, files)) for name, files in found.items()}
    answer(arguments, watch, {"status": "ok", "examples": paths}, "".join(lines))
    return 0
