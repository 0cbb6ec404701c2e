"""The cycle that an edge would close. Standard library only, so that a page request can ask."""

from collections import defaultdict, deque
from collections.abc import Iterable


def cycle_closed_by(prerequisite: str, concept: str, edges: Iterable[tuple[str, str]]) -> tuple[str, ...] | None:
    """The shortest cycle through the new edge, as (prerequisite, concept, ..., prerequisite), if there is one."""
    leads_to = defaultdict(list)
    for start, end in edges:
        leads_to[start].append(end)
    paths: dict[str, tuple[str, ...]] = {concept: (prerequisite, concept)}
    waiting = deque([concept])
    while waiting and prerequisite not in paths:
        here = waiting.popleft()
        for following in leads_to[here]:
            if following not in paths:
                paths[following] = (*paths[here], following)
                waiting.append(following)
    return paths.get(prerequisite)
