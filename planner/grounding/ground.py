"""From the lifted task to the ground one, by the steps of Helmert 2009.

Relaxed reachability finds the bindings, and instantiation makes a draft of them. What is
unreachable or irrelevant is dropped, and mutex groups become the variables of the rest.
"""

from __future__ import annotations

from planner.containers.meter import Meter
from planner.datalog.relations import Database
from planner.ground_task.names import Names, Numbering
from planner.ground_task.task import GroundTask
from planner.grounding.costs import with_costs
from planner.grounding.instantiation import Instantiator
from planner.grounding.mutex_groups import find_mutex_groups
from planner.grounding.reachability import RelaxedReachability, explore
from planner.grounding.relevance import RelevanceAnalysis
from planner.grounding.schemas import NormalSchema, action_schema, axiom_schemas, goal_formula
from planner.grounding.translation import Translator
from planner.model.errors import LimitError
from planner.model.task import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LEAST_MUTEX_WORK = 3_000_000  # More would find more mutex groups in small tasks, and delay them.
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
        # The work that went into instantiating each schema, and under None, the goal.
        self._work: dict[NormalSchema | None, int] = {}

    def ground(self, meter: Meter) -> GroundTask:
        task, database = self.task, Database(self.task, meter)
        actions = [action_schema(database, action) for action in task.domain.actions]
        axioms = [one for axiom in task.domain.axioms for one in axiom_schemas(database, axiom)]
        goal = goal_formula(database)
        self._work = dict.fromkeys(actions + axioms, 0)
        explore(actions + axioms)
        instantiator = Instantiator(database)
        for schema in [*actions, *axioms, None]:
            before = meter.work
            try:
                if schema is None:
                    instantiator.finish(goal)
                else:
                    instantiator.add_schema(schema)
            finally:
                self._work[schema] = meter.work - before
        draft, numeric = instantiator.draft, instantiator.numeric
        RelaxedReachability(draft).prune()
        if not self.keep_all_plans:
            RelevanceAnalysis(draft).prune()
        budget = self.mutex_effort * (meter.work + LEAST_MUTEX_WORK)
        translator = Translator(draft, find_mutex_groups(actions, draft, budget), numeric)
        names = _names(database, actions, translator)
        result = translator.translate(names, keep_idle=self.keep_all_plans)
        return with_costs(result, numeric.metric, list(numeric.costs), self.resolution, meter)

    def blamed(self, error: LimitError | MemoryError) -> LimitError:
        """For a grounding that met a limit: the same limit, with what took the most work."""
        status, detail = error.args if isinstance(error, LimitError) else ("out-of-memory", "")
        return LimitError(status, _culprit(self._work) or detail)


def ground(
    task: Task, tick: Callable[[], object] | None = None, *, keep_all_plans: bool = False
) -> GroundTask:
    grounder = Grounder(task, keep_all_plans=keep_all_plans)
    try:
        return grounder.ground(Meter(tick))
    except (LimitError, MemoryError) as error:
        raise grounder.blamed(error) from None


def _culprit(instantiating: dict[NormalSchema | None, int]) -> str:
    def work_of(schema: NormalSchema | None) -> int:
        rules = schema.rules if schema else []
        return instantiating.get(schema, 0) + sum(rule.work for rule in rules)

    worst = max(instantiating, key=work_of, default=None)
    what = "the goal's quantifiers took the most work"
    if worst is not None:
        name = f"the {'derived predicate' if worst.head else 'action'} {worst.bindings.name}"
        count, variables = worst.bindings.rows.count, len(worst.variables)
        if count >= MANY_INSTANCES:
            what = f"{name} has at least {count:,} instances of its {variables} variables"
            return f"grounding did not finish: {what}"
        what = f"the conditions and quantifiers of {name} took the most work"
    return f"grounding did not finish: {what}" if work_of(worst) >= MUCH_WORK else ""


def _names(database: Database, actions: list[NormalSchema], translator: Translator) -> Names:
    draft, numeric = translator.draft, translator.numeric
    fluents = [relation for relation in database.relations.values() if not relation.static]
    first_atoms = [relation.first_atom for relation in fluents]
    bindings = [schema.bindings for schema in actions]
    for relation in fluents + bindings:
        relation.indexes.clear()  # The names keep these relations alive, and need only their rows.
    return Names(
        domain=database.task.domain,
        atoms=Numbering(numeric.object_names, fluents, [*first_atoms, draft.never]),
        atom_of=translator.variables.atom_of,
        may_be_true=draft.may_be(True),
        may_be_false=draft.may_be(False),
        instances=Numbering(numeric.object_names, bindings, draft.operators_of.starts.tolist()),
        instance_of=translator.origins,
        rows=draft.rows,
        slots=translator.slot_names(),
        fixed_values={
            term: value
            for term, value in database.task.values.items()
            if term[0] in numeric.stored and term not in numeric.slots
        },
    )
