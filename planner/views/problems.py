"""A problem that was made in memory, as PDDL for other programs."""

from planner.model.errors import UsageError
from planner.model.formulas import number_text, parenthesised
from planner.model.task import Task


def problem_text(task: Task) -> str:
    if task.constraints or task.preferences:
        raise UsageError("a changed task with constraints or preferences cannot go to an engine")
    objects = [
        f"{name} - {kind}" if len(task.domain.types) > 1 else name
        for name, kinds in task.objects.items()
        for kind in kinds
        if kind not in task.domain.constants.get(name, ())
    ]
    facts = [parenthesised(*atom) for atom in task.init]
    for term, value in task.values.items():
        facts.append(parenthesised("=", parenthesised(*term), number_text(value)))
    sections = [
        parenthesised("problem", task.name),
        parenthesised(":domain", task.domain.name),
        parenthesised(":objects", *objects),
        parenthesised(":init", "\n".join(facts)),
        parenthesised(":goal", task.goal),
    ]
    if metric := task.metric:
        direction = "minimize" if metric.minimize else "maximize"
        sections.append(parenthesised(":metric", direction, metric.expression))
    return parenthesised("define", "\n".join(sections))
