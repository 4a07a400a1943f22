"""Which blocks of a region every path must pass, by the algorithm of Cooper, Harvey and Kennedy."""

from xdsl.ir import Block, Region


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The children of each reachable block, in text order."""
    entry = region.first_block
    if entry is None or entry is region.last_block:
        return {} if entry is None else {entry: []}
    order = _reverse_postorder(entry)
    rank = {block: index for index, block in enumerate(order)}
    parent = {entry: entry}

    def common(a: Block, b: Block) -> Block:
        while a is not b:
            a, b = (parent[a], b) if rank[a] > rank[b] else (a, parent[b])
        return a

    changed = True
    while changed:
        changed = False
        for block in order[1:]:
            found, *others = [source for source in block.predecessors() if source in parent]
            for other in others:
                found = common(found, other)
            changed |= parent.get(block) is not found
            parent[block] = found
    tree: dict[Block, list[Block]] = {block: [] for block in order}
    for block in region.blocks:
        if block in parent and block is not entry:
            tree[parent[block]].append(block)
    return tree


def _reverse_postorder(entry: Block) -> list[Block]:
    finished, seen = [], {entry}
    path = [(entry, iter(_successors(entry)))]
    while path:
        following = next((block for block in path[-1][1] if block not in seen), None)
        if following is None:
            finished.append(path.pop()[0])
        else:
            seen.add(following)
            path.append((following, iter(_successors(following))))
    return finished[::-1]


def _successors(block: Block) -> list[Block]:
    return [] if block.last_op is None else list(block.last_op.successors)
