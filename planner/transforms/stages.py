"""Makes a fact of each formula that a plan is to pass through. Plans stay as they are."""

from planner.model.formulas import Condition, Exists
from planner.model.task import Axiom, Signature, Task
from planner.situations.interpreter import Interpreter


def stage_name(number: int) -> str:
    return f"stage {number}"  # No name in a file has a space, and one that has is never shown.


def with_stages(task: Task, stages: tuple[Condition, ...]) -> Task:
    """With a derived predicate for each stage. Any objects may stand for its free variables."""
    domain, free_variables = task.domain, Interpreter(task).free_variables
    stratum = max([axiom.stratum + 1 for axiom in domain.axioms], default=0)
    axioms = []
    for number, stage in enumerate(stages):
        free = tuple(free_variables(stage))
        body = Exists(free, stage) if free else stage
        axioms.append(Axiom(stage_name(number), (), body, stratum))
    predicates = {**domain.predicates, **{a.predicate: Signature(a.predicate) for a in axioms}}
    return task.replace(
        domain=domain.replace(predicates=predicates, axioms=(*domain.axioms, *axioms))
    )
