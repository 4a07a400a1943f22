"""Which blocks of a region every path must pass, by the algorithm of Cooper, Harvey and Kennedy."""

from xdsl.ir import Block, Region

from ptopy.dialects.utils.orders import post_order


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The children of each reachable block, in text order."""
    entry = region.first_block
    if entry is None or entry is region.last_block:
        return {} if entry is None else {entry: []}
    order = post_order(entry, _successors)[::-1]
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
            # From the last up, so that many exits to one block climb the tree once between them.
            sources = [source for source in block.predecessors() if source in parent]
            found, *others = sorted(sources, key=rank.__getitem__, reverse=True)
            for other in others:
                found = common(found, other)
            changed |= parent.get(block) is not found
            parent[block] = found
    tree: dict[Block, list[Block]] = {block: [] for block in order}
    for block in region.blocks:
        if block in parent and block is not entry:
            tree[parent[block]].append(block)
    return tree


def _successors(block: Block) -> list[Block]:
    return [] if block.last_op is None else list(block.last_op.successors)
