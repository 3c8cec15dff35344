"""Pictures of state graphs and of partial orders, laid out by Graphviz in layers."""

from collections import defaultdict

import pygraphviz

from planner.model.findings import Explanation
from planner.model.formulas import parenthesised
from planner.model.results import StateGraph
from planner.views.text import brief_text, fluents, graph_caption, printable

MOST_LINES = 10  # Longer labels would say more, and leave room for fewer states.
MOST_COLUMNS = 12  # A deeper graph runs down the page.
# With more arrows than this, only the plan's are labelled. The rest keep a tooltip.
MOST_LABELLED = 30
# More than this would hide the states, and take Graphviz minutes.
MOST_ARROWS = 300
MOST_STEPS = 300
FONT = {"fontname": "Helvetica", "fontsize": 11, "fontcolor": "#1f2937"}
STATE = {"shape": "box", "style": "rounded,filled", "fillcolor": "#f8fafc", "color": "#c3cad6"}
ARROW = {"color": "#c3cad6", "arrowsize": 0.6, "fontsize": 10, "fontcolor": "#64748b"}
ON_PLAN = {"color": "#4f46e5", "penwidth": 2}
START = {"fillcolor": "#e0e7ff"}
GOAL = {"fillcolor": "#d1fae5", "peripheries": 2}


def label(lines: list[str]) -> str:
    """Graphviz reads backslashes and entities in a label, and names must stay as they are."""
    return "\\n".join(printable(x).replace("\\", "\\\\").replace("&", "&amp;") for x in lines)


def shortened(lines: list[str]) -> list[str]:
    if len(lines) <= MOST_LINES:
        return lines
    return [*lines[: MOST_LINES - 1], f"and {len(lines) - MOST_LINES + 1} more"]


def search_tree(graph: StateGraph) -> tuple[dict[int, int], dict[int, int]]:
    """Each state's distance from the start, and its parent on a shortest path."""
    successors: dict[int, list[int]] = {}
    for source, _, target in graph.edges:
        successors.setdefault(source, []).append(target)
    depths, parents, queue = {0: 0}, {0: 0}, [0]
    for source in queue:
        for target in successors.get(source, ()):
            if target not in depths:
                depths[target], parents[target] = depths[source] + 1, source
                queue.append(target)
    return depths, parents


def add_states(picture: pygraphviz.AGraph, graph: StateGraph, parents: dict[int, int]) -> None:
    listed = [fluents(state) for state in graph.states]
    constant = set(listed[0]).intersection(*listed)
    on_plan = {end for index in graph.plan for end in graph.edges[index][::2]}
    for number, holding in enumerate(listed):
        lines = [fluent for fluent in holding if fluent not in constant]
        if len(lines) > MOST_LINES:
            # What has just changed says the most.
            lines.sort(key=set(listed[parents.get(number, 0)]).__contains__)
        brief = dict(zip(holding, fluents(graph.states[number], brief_text), strict=True))
        lines = [brief[line] for line in lines]
        roles = {"start": number == 0, "goal": number in graph.goals, "plan": number in on_plan}
        style = {"class": " ".join(role for role in roles if roles[role])}
        heading = " and ".join(role.upper() for role in ("start", "goal") if roles[role])
        picture.add_node(
            number,
            id=f"state-{number}",
            label=label([heading, *shortened(lines)] if heading else shortened(lines)),
            tooltip=label(lines) or " ",
            **style
            | (START if roles["start"] else {})
            | (GOAL if roles["goal"] else {})
            | (ON_PLAN if roles["plan"] else {}),
        )


def add_arrows(
    picture: pygraphviz.AGraph, graph: StateGraph, depths: dict[int, int], parents: dict[int, int]
) -> None:
    actions: dict[tuple[int, int], list[str]] = {}
    for source, action, target in graph.edges:
        actions.setdefault((source, target), []).append(parenthesised(*action))
    steps: dict[tuple[int, int], list[str]] = {}
    for number, index in enumerate(graph.plan, 1):
        source, action, target = graph.edges[index]
        steps.setdefault((source, target), []).append(f"{number}. {parenthesised(*action)}")
    if arrows_left_out(graph):
        kept = {(parent, state) for state, parent in parents.items() if state}.union(steps)
        actions = {ends: names for ends, names in actions.items() if ends in kept}
    labelled = len(actions) <= MOST_LABELLED
    for ends, names in actions.items():
        back = ends[::-1]
        # Opposite arrows become one, unless that would lose a label.
        alike = back in actions and (not labelled or actions[back] == names)
        two_way = alike and back != ends and ends not in steps and back not in steps
        if two_way and back < ends:
            continue
        rise = depths.get(ends[0], 0) - depths.get(ends[1], 0)
        style: dict[str, object] = {
            "label": label(shortened(names)) if labelled else "",
            "tooltip": label(names + actions[back] if two_way else names),
            "dir": "both" if two_way else "back" if rise > 0 else "forward",
            "constraint": str(rise != 0).lower(),
        }
        if ends in steps:
            style |= ON_PLAN | {"label": label(shortened(steps[ends])), "class": "plan"}
            style |= {"fontcolor": ON_PLAN["color"], "weight": 10}
        picture.add_edge(*(back if rise > 0 else ends), **style)


def arrows_left_out(graph: StateGraph) -> bool:
    return len({edge[::2] for edge in graph.edges}) > MOST_ARROWS


def caption(graph: StateGraph) -> str:
    remark = "; the only arrows are the plan's, and one into each state"
    return graph_caption(graph) + (remark if arrows_left_out(graph) else "")


def draw(graph: StateGraph, format: str, captioned: bool = True) -> bytes:
    """In a format of Graphviz's, such as `svg`, `png`, `pdf` or `dot`."""
    picture = new_picture("states", caption(graph) if captioned else "")
    depths, parents = search_tree(graph)
    picture.graph_attr.update(rankdir="LR" if max(depths.values()) <= MOST_COLUMNS else "TB")
    add_states(picture, graph, parents)
    add_arrows(picture, graph, depths, parents)
    return rendered(picture, format)


def draw_order(explanation: Explanation, format: str) -> bytes:
    """An arrow that is dashed provides nothing, and only keeps the order."""
    plan, facts = explanation.plan, defaultdict(list)
    for link in explanation.links:
        facts[link.source, link.target].append(link.fact)
    picture = new_picture("order", f"the first {MOST_STEPS} steps" * (len(plan) > MOST_STEPS))
    for number, step in enumerate(plan.steps[:MOST_STEPS], 1):
        style = GOAL if (number, len(plan) + 1) in facts else {}
        if number in explanation.needless:
            style = {"style": "rounded,dashed"}
        picture.add_node(number, label=label([f"{number}. {step}"]), **style)
    order = [pair for pair in explanation.order if pair[1] <= MOST_STEPS]
    for pair in order:
        text = label(shortened(facts[pair])) if len(order) <= 2 * MOST_LABELLED else ""
        line = "solid" if facts[pair] else "dashed"
        picture.add_edge(*pair, label=text, tooltip=label(facts[pair]) or " ", style=line)
    return rendered(picture, format)


def new_picture(name: str, caption: str) -> pygraphviz.AGraph:
    picture = pygraphviz.AGraph(name=name, directed=True, strict=False)
    picture.graph_attr.update(FONT, nodesep=0.18, ranksep=0.35, pad=0.2, tooltip=" ")
    picture.graph_attr.update(label=caption)
    picture.node_attr.update(FONT | STATE, margin="0.12,0.06", width=0.4, height=0.3)
    picture.edge_attr.update(FONT | ARROW)
    return picture


def rendered(picture: pygraphviz.AGraph, format: str) -> bytes:
    if format == "png":
        picture.graph_attr.update(dpi=144)
    if format == "dot":
        return str(picture).encode()
    return bytes(picture.draw(format=format, prog="dot"))
