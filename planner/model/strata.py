"""Orders derived predicates so that none is negated before it is complete.

A negation within a strongly connected component of the dependency graph has no meaning
(Thiébaux, Hoffmann and Nebel 2005, "In defense of PDDL axioms").
"""

from planner.model.components import components
from planner.model.errors import Diagnostic
from planner.model.formulas import Atom
from planner.model.negation import literals
from planner.model.task import Axiom


def stratified(axioms: list[Axiom]) -> tuple[list[Axiom], list[Diagnostic]]:
    """Each in its stratum, and an error for each set of rules that has none."""
    errors = []
    uses: dict[str, list[tuple[Atom, bool]]] = {axiom.predicate: [] for axiom in axioms}
    for axiom in axioms:
        for atom, positive in literals(axiom.body):
            if isinstance(atom, Atom) and atom.predicate in uses:
                uses[axiom.predicate].append((atom, not positive))
    strata: dict[str, int] = {}
    for component in components({name: [a.predicate for a, _ in uses[name]] for name in uses}):
        used = [use for name in component for use in uses[name]]
        for atom, negated in used:
            if negated and atom.predicate not in strata:
                names = " and ".join(f"'{name}'" for name in component[:8])
                message = (
                    f"the rules for {names} cannot be stratified: "
                    f"'{atom.predicate}' depends on its own negation"
                )
                errors.append(Diagnostic("error", message, atom.place))
                break
        below = [strata[a.predicate] + negated for a, negated in used if a.predicate in strata]
        strata.update(dict.fromkeys(component, max(below, default=0)))
    return [axiom.replace(stratum=strata[axiom.predicate]) for axiom in axioms], errors
