"""The keywords of PDDL, and the operands that each of them takes."""

SECTIONS = {
    "domain": (
        ":requirements",
        ":types",
        ":constants",
        ":predicates",
        ":functions",
        ":constraints",
        ":derived",
        ":action",
    ),
    "problem": (
        ":domain",
        ":requirements",
        ":constraints",
        ":objects",
        ":init",
        ":goal",
        ":metric",
    ),
}
TIMED_CONSTRAINTS = ("within", "always-within", "hold-during", "hold-after")
ACTION_FIELDS = (":parameters", ":precondition", ":effect")
REQUIREMENTS = """
    :strips :typing :negative-preconditions :disjunctive-preconditions :equality :adl
    :existential-preconditions :universal-preconditions :quantified-preconditions
    :conditional-effects :derived-predicates :action-costs :fluents :numeric-fluents
    :object-fluents :durative-actions :duration-inequalities :continuous-effects :time
    :timed-initial-literals :preferences :constraints :domain-axioms :probabilistic-effects
    :rewards :non-deterministic :hierarchy :multi-agent :ucpop
""".split()  # noqa: SIM905
NUMBER_TYPES = ("number", "int", "integer", "float", "real")

COMPARISONS = frozenset(("<", "<=", "=", ">=", ">"))
OPERATORS = frozenset("+-*/")
# The least and the most operands of each operator, and how a message puts that.
OPERANDS = {
    **dict.fromkeys("+*", (1, None, "two operands")),
    "-": (1, 2, "two operands"),
    "/": (2, 2, "two operands"),
    **dict.fromkeys(("min", "max"), (2, None, "two or more operands")),
    "abs": (1, 1, "one operand"),
}
ASSIGNMENTS = frozenset(("assign", "increase", "decrease", "scale-up", "scale-down"))
# The keywords that take a fixed number of operands, with that number and their form.
FORMS = {
    "not": (1, "(not CONDITION)"),
    "imply": (2, "(imply CONDITION CONDITION)"),
    "exists": (2, "(exists (VARIABLES) CONDITION)"),
    "forall": (2, "(forall (VARIABLES) BODY)"),
    "when": (2, "(when CONDITION EFFECT)"),
    **{name: (2, f"({name} LEFT RIGHT)") for name in COMPARISONS},
    **{name: (2, f"({name} (FUNCTION ...) VALUE)") for name in ASSIGNMENTS},
}
