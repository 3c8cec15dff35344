"""Results as text. All that is not a step is a `;` comment, so that the text is a plan file."""

from __future__ import annotations

from planner.model.formulas import Number, counted, number_text, parenthesised
from planner.model.results import Plan, Result, State, StateGraph, Visit
from planner.model.task import Ground, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from planner.situations.answers import Answer

VERDICTS = {
    "unsolvable": "no plan exists",
    "gave-up": "an incomplete search ended without a plan, though one may exist",
    "no-plan-within-bound": "no plan has the length or cost asked for",
    "partial": "the plan below does not reach the whole goal",
    "out-of-memory": "the memory limit came first",
    "timeout": "the time limit came first",
    "interrupted": "the run was stopped",
}
# A terminal would obey these characters, and some would start a line outside a comment.
CONTROLS = dict.fromkeys([*range(9), *range(10, 32), *range(127, 160), 0x2028, 0x2029], "\ufffd")
LARGEST_EXPONENT = 300  # Safely within the range of a float.
MOST_VIOLATIONS = 20
MOST_CHARACTERS = 24  # A longer number is rounded, so that it does not widen a table.
# A number with more bits than this in a part cannot be short, so its digits are not worked out.
MOST_BITS = 4 * MOST_CHARACTERS


def rounded_text(number: Number, digits: int | None = None) -> str:
    """In a float's notation, with a float's precision by default, but with any exponent."""
    numerator, denominator = number.numerator, number.denominator
    exponent = int((numerator.bit_length() - denominator.bit_length()) * 0.30103)  # log10(2)
    if abs(exponent) < LARGEST_EXPONENT:
        return format(numerator / denominator, f".{digits}g" if digits else "")
    scaled = numerator * 10 ** max(0, -exponent) / (denominator * 10 ** max(0, exponent))
    mantissa, rest = f"{scaled:.{(digits or 16) - 1}e}".split("e")
    return f"{mantissa}e{exponent + int(rest):+}"


def decimal_text(number: Number) -> str:
    """For programs, which know no quotients: exact if a decimal can be, and else rounded."""
    exact = number_text(number)
    return rounded_text(number) if exact.startswith("(") else exact


def brief_text(number: Number) -> str:
    """For a table or a picture: exact if that is short, and else marked as rounded."""
    if max(number.numerator.bit_length(), number.denominator.bit_length()) <= MOST_BITS:
        if len(exact := number_text(number)) <= MOST_CHARACTERS:
            return exact
    return f"~{rounded_text(number, 10)}"


def printable(line: str) -> str:
    return line.translate(CONTROLS)


def csv_cell(value: str | Number | float | None) -> object:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, float):
        return round(value, 6)
    return value if value is None or isinstance(value, bool) else decimal_text(value)


def aligned(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


def comment(*texts: str) -> str:
    return "".join([f"; {printable(line)}\n" for text in texts for line in text.split("\n")])


def fluents(state: State, written: Callable[[Number], str] = number_text) -> list[str]:
    """What holds in a state, as `:init` would list it."""
    atoms = [parenthesised(*atom) for atom in sorted(state.atoms)]
    values = sorted(state.values.items())
    return atoms + [f"(= {parenthesised(*term)} {written(value)})" for term, value in values]


def state_text(state: State) -> str:
    return " ".join(fluents(state)) or "()"


def plan_title(result: Result) -> str:
    if result.status == "partial":
        return "Partial plan"
    if result.status != "solved":
        return "Best plan so far"
    return "Optimal plan" if result.optimal else "Plan"


def plan_heading(plan: Plan, title: str) -> str:
    return f"{title}, {counted(len(plan), 'step')}, cost: {number_text(plan.cost)}"


def steps_text(actions: tuple[Ground, ...], states: tuple[State, ...]) -> str:
    """With states, only the steps between them.

    The states come after all the steps, because VS Code ends a plan at the first comment.
    """
    steps = [f"({' '.join(action)})" for action in actions]
    notes: list[str] = []
    if states:
        del steps[len(states) - 1 :]
        titles = ["At the start:", *(f"After step {n}, {s}:" for n, s in enumerate(steps, 1))]
        for title, state in zip(titles, states, strict=True):
            notes += title, f"  {state_text(state)}"
    return "".join([f"{step}\n" for step in steps]) + comment(*notes)


def given_up_lines(plan: Plan) -> list[str]:
    """The goals that it drops, and the preferences that it violates, the dearest first."""
    lines = []
    for dropped in plan.dropped:
        lines += [f"dropped: {dropped.goal}", *[f"  {reason}" for reason in dropped.reasons]]
    ranked = sorted(plan.violations, key=lambda violation: -(violation.cost or 0))
    for one in ranked[:MOST_VIOLATIONS]:
        times = f", {one.count} times" if one.count > 1 else ""
        price = "" if one.cost is None else f", which costs {number_text(one.cost)}"
        lines.append(f"violated: {one.name}{times}{price}")
    if rest := ranked[MOST_VIOLATIONS:]:
        lines.append(f"violated: {counted(len(rest), 'more preference')}, which --json lists")
    return lines


def plan_text(task: Task, plan: Plan, title: str) -> str:
    """The cost comes twice: VS Code reads it before the steps, and Fast Downward's tools after."""
    kind = "unit" if task.metric is None else "general"
    ending = comment(*given_up_lines(plan), f"cost = {number_text(plan.cost)} ({kind} cost)")
    return comment(plan_heading(plan, title)) + steps_text(plan.actions, plan.states) + ending


def visit_figures(visit: Visit) -> str:
    estimate = "" if visit.estimate is None else f", estimate {number_text(visit.estimate)}"
    return f"depth {visit.depth}, cost {number_text(visit.cost)}{estimate}"


def visit_text(visit: Visit) -> str:
    waiting = [f"    open: {state_text(state)}" for state in visit.open or ()]
    return comment(f"{visit_figures(visit)}: {state_text(visit.state)}", *waiting)


def verdict_lines(result: Result) -> list[str]:
    """Why a run did not end in `solved`."""
    if result.status not in VERDICTS:
        return []
    lines = [f"{result.status}: {VERDICTS[result.status]}", *result.reasons]
    if result.lower_bound is not None:
        claim = "is worth more" if result.maximizes else "costs less"
        lines.append(f"no plan {claim} than {number_text(result.lower_bound)}")
    return lines


def verdict_text(result: Result) -> str:
    lines = verdict_lines(result)
    return comment("\n  ".join(lines)) if lines else ""


def statistics_text(result: Result, needs_proof: bool) -> str:
    """In the words that the parsers of Downward Lab and VS Code look for.

    Lab counts a task as solved if it finds a cost, so a plan that lacks a needed proof gives none.
    """
    figures = result.statistics
    lines = []
    if result.plan and (result.optimal or not needs_proof):
        lines.append(f"Plan length: {len(result.plan)} step(s).")
        lines.append(f"Plan cost: {decimal_text(result.plan.cost)}")
    for name in ("expanded", "evaluated", "generated"):
        if name in figures:
            lines.append(f"{name.title()} {figures[name]} state(s).")
    if "evaluated" in figures:
        lines.append(f"States evaluated: {figures['evaluated']}")
    for phase, seconds in figures.get("seconds", {}).items():
        lines.append(f"{phase.capitalize()} time: {seconds:.3f}s")
    return comment(*lines)


def exit_code_text(code: int, follows_plan: bool) -> str:
    """Downward Lab knows today's codes of failure only if a line begins with these words.

    After a plan the line has to be a comment. A form feed begins a line for Lab, and not in PDDL.
    """
    if code == 0:
        return ""
    return (";\f" if follows_plan else "") + f"search exit code: {code}\n"


def graph_size(graph: StateGraph) -> str:
    size = f"{counted(graph.state_count, 'state')}, {counted(graph.transition_count, 'transition')}"
    return size if graph.complete else f"at least {size}"


def graph_caption(graph: StateGraph) -> str:
    if graph.complete and len(graph.states) == graph.state_count:
        return graph_size(graph)
    centre = "plan" if graph.plan else "start"
    return f"{graph_size(graph)}; drawn are only the {len(graph.states)} states around the {centre}"


def answer_text(answer: Answer) -> str:
    bindings = [", ".join(map(" = ".join, binding.items())) for binding in answer.answers]
    lines = [str(answer.holds).lower(), *bindings]
    if answer.values is not None:
        numbers = list(map(number_text, answer.values))
        lines = list(map(": ".join, zip(bindings, numbers, strict=False))) or numbers
    return "".join([f"{printable(line)}\n" for line in lines or ["undefined"]]) + comment(
        *map(str, answer.causes)
    )
