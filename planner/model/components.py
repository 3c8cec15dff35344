"""Strongly connected components, by Tarjan's algorithm (1972) without recursion."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def components(graph: dict[str, list[str]]) -> Iterator[list[str]]:
    """Each follows all those that it leads to."""
    low: dict[str, int] = {}  # The lowest position in `stack` that a name is known to reach.
    stack: list[str] = []
    path = [("", -1, iter(graph))]
    while path:
        name, position, successors = path[-1]
        for successor in successors:
            if successor not in low:
                low[successor] = len(stack)
                path.append((successor, len(stack), iter(graph[successor])))
                stack.append(successor)
                break
        else:
            path.pop()
            if not path:
                return
            low[name] = min([low[name], *(low[successor] for successor in graph[name])])
            if low[name] == position:
                yield stack[position:]
                low.update(dict.fromkeys(stack[position:], len(graph)))
                del stack[position:]
