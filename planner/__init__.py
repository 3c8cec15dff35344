"""A fast classical planner for PDDL.

    task = planner.load("domain.pddl", "problem.pddl")
    result = planner.solve(task, optimal=True)

Each name is imported when it is first used, so that `import planner` costs nothing.
"""

__version__ = "0.1.0"

_HOMES = {
    "api.checking": "check",
    "api.examples": "examples",
    "api.explaining": "explain why_not",
    "api.grading": "diff grade",
    "api.pictures": "draw graph page",
    "api.situations": "Situation axioms query",
    "api.solving": "plans repair solve",
    "api.tasks": "Task load loads",
    "api.validating": "validate",
    "comparing.compare": "compare",
    "interop.engine": "register",
    "model.errors": "Diagnostic InputError LimitError PlannerError UnsupportedError UsageError",
    "model.findings": "Alternative Difference Explanation Findings Grades Link Validation",
    "model.results": "Plan Progress Result State StateGraph Visit",
    "situations.answers": "Answer",
    "situations.interpreter": "InvalidPlan",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from planner.api.checking import check as check
    from planner.api.examples import examples as examples
    from planner.api.explaining import explain as explain
    from planner.api.explaining import why_not as why_not
    from planner.api.grading import diff as diff
    from planner.api.grading import grade as grade
    from planner.api.pictures import draw as draw
    from planner.api.pictures import graph as graph
    from planner.api.pictures import page as page
    from planner.api.situations import Situation as Situation
    from planner.api.situations import axioms as axioms
    from planner.api.situations import query as query
    from planner.api.solving import plans as plans
    from planner.api.solving import repair as repair
    from planner.api.solving import solve as solve
    from planner.api.tasks import Task as Task
    from planner.api.tasks import load as load
    from planner.api.tasks import loads as loads
    from planner.api.validating import validate as validate
    from planner.comparing.compare import compare as compare
    from planner.interop.engine import register as register
    from planner.model.errors import Diagnostic as Diagnostic
    from planner.model.errors import InputError as InputError
    from planner.model.errors import LimitError as LimitError
    from planner.model.errors import PlannerError as PlannerError
    from planner.model.errors import UnsupportedError as UnsupportedError
    from planner.model.errors import UsageError as UsageError
    from planner.model.findings import Alternative as Alternative
    from planner.model.findings import Difference as Difference
    from planner.model.findings import Explanation as Explanation
    from planner.model.findings import Findings as Findings
    from planner.model.findings import Grades as Grades
    from planner.model.findings import Link as Link
    from planner.model.findings import Validation as Validation
    from planner.model.results import Plan as Plan
    from planner.model.results import Progress as Progress
    from planner.model.results import Result as Result
    from planner.model.results import State as State
    from planner.model.results import StateGraph as StateGraph
    from planner.model.results import Visit as Visit
    from planner.situations.answers import Answer as Answer
    from planner.situations.interpreter import InvalidPlan as InvalidPlan
else:
    __all__ = " ".join(_HOMES.values()).split()

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names.split():
                value = getattr(__import__(f"planner.{home}", fromlist=[name]), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module 'planner' has no attribute {name!r}")

    def __dir__():
        return __all__
