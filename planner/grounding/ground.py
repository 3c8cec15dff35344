"""From the lifted task to the ground one."""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.datalog.relations import Database
from planner.ground_task.names import Names, Numbering
from planner.ground_task.task import GroundTask
from planner.grounding.costs import set_costs
from planner.grounding.instantiation import Instantiator
from planner.grounding.mutex_groups import find_mutex_groups
from planner.grounding.normal_form import normalised, with_queries
from planner.grounding.pruning import Pruning
from planner.grounding.reachability import explore
from planner.grounding.schemas import Schema, action_schema, axiom_schemas
from planner.grounding.translation import Translator
from planner.model.errors import LimitError
from planner.model.task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LEAST_MUTEX_WORK = 3_000_000
# A grounding that meets a limit names a culprit with so many instances, or so much work.
MANY_INSTANCES = 100_000
MUCH_WORK = 10_000_000


class Grounder:
    """The ground task keeps a cheapest plan, or with `keep_all_plans`, every plan and state.

    Mutex groups get about `mutex_effort` times the work that grounding took up to then. Costs are
    multiples of `resolution`, which leaves room between them for fractional estimates.
    """

    def __init__(
        self,
        task: Task,
        *,
        keep_all_plans: bool = False,
        mutex_effort: int = 1,
        resolution: int = 1,
    ) -> None:
        self.task, self.keep_all_plans = task, keep_all_plans
        self.mutex_effort, self.resolution = mutex_effort, resolution
        self._schemas: list[Schema] = []
        self._goal_work = 0

    def ground(self, meter: Meter) -> GroundTask:
        task, keep_all_plans = self.task, self.keep_all_plans
        database = Database(task, meter)
        actions = [action_schema(database, action) for action in task.domain.actions]
        axioms = [one for axiom in task.domain.axioms for one in axiom_schemas(database, axiom)]
        self._schemas = actions + axioms
        goal = with_queries(database, normalised(database, task.goal, {}, True))
        explore(self._schemas)
        instantiator = Instantiator(database)
        for schema in self._schemas:
            instantiator.add_schema(schema)
        before = meter.work
        try:
            instantiator.add_goal(goal)
        finally:
            self._goal_work = meter.work - before
        pruning = Pruning(instantiator.draft, meter, keep_all_plans)
        budget = self.mutex_effort * (meter.work + LEAST_MUTEX_WORK)
        numeric = instantiator.numeric
        translator = Translator(pruning, find_mutex_groups(actions, pruning, budget), numeric)
        result = translator.translate(keep_all_plans)
        set_costs(result, numeric.metric, list(numeric.costs), self.resolution, meter)
        result.names = _names(instantiator, translator, actions)
        return result

    def blamed(self, error: LimitError | MemoryError) -> LimitError:
        """For a grounding that met a limit: the same limit, with what took the most work."""
        status, detail = error.args if isinstance(error, LimitError) else ("out-of-memory", "")
        return LimitError(status, _culprit(self._schemas, self._goal_work) or detail)


def ground(
    task: Task, tick: Callable[[], object] | None = None, *, keep_all_plans: bool = False
) -> GroundTask:
    grounder = Grounder(task, keep_all_plans=keep_all_plans)
    try:
        return grounder.ground(Meter(tick))
    except (LimitError, MemoryError) as error:
        raise grounder.blamed(error) from None


def _culprit(schemas: list[Schema], goal_work: int) -> str:
    worst = max(schemas, key=lambda schema: schema.work, default=None)
    if worst is None or worst.work < goal_work:
        what = "the goal's quantifiers took the most work" if goal_work >= MUCH_WORK else ""
    else:
        name = (
            f"the {'action' if worst.head is None else 'derived predicate'} {worst.bindings.name}"
        )
        count, variables = worst.bindings.rows.count, len(worst.variables)
        if count >= MANY_INSTANCES:
            what = f"{name} has at least {count:,} instances of its {variables} variables"
        elif worst.work >= MUCH_WORK:
            what = f"the conditions and quantifiers of {name} took the most work"
        else:
            what = ""
    return what and f"grounding did not finish: {what}"


def _names(instantiator: Instantiator, translator: Translator, actions: list[Schema]) -> Names:
    database, draft, numeric = instantiator.database, instantiator.draft, instantiator.numeric
    objects = numeric.object_names
    fluents = [relation for relation in database.relations.values() if not relation.static]
    bindings = [schema.bindings for schema in actions]
    for relation in fluents + bindings:
        relation.indexes.clear()
    return Names(
        Numbering(objects, fluents, [*[relation.first_atom for relation in fluents], draft.never]),
        Numbering(objects, bindings, draft.first_operator.tolist()),
        translator.atom_of,
        translator.pruning.reached,
        translator.origins,
        draft.rows,
        translator.slot_names,
        {
            term: value
            for term, value in database.task.values.items()
            if term[0] in numeric.stored and term not in numeric.slots
        },
        database.task.domain,
    )
