// The part of GO that a page has in hand.

export const GRAPH_TERM = "id name aspect depth parents { relation term { id } }";

/** Built from terms with the fields of GRAPH_TERM. Edges to any other term are left out. */
export class Hierarchy {
  #parents = new Map();
  #children = new Map();

  constructor(terms) {
    this.terms = new Map(terms.map((term) => [term.id, term]));
    for (const id of this.terms.keys()) this.#children.set(id, []);
    for (const { id, parents } of this.terms.values()) {
      const edges = parents
        .filter(({ term }) => this.terms.has(term.id))
        .map(({ relation, term }) => ({ child: id, parent: term.id, relation }));
      this.#parents.set(id, edges);
      for (const { parent } of edges) this.#children.get(parent).push(id);
    }
  }

  edgesAbove = (id) => this.#parents.get(id) ?? [];
  parents = (id) => this.edgesAbove(id).map(({ parent }) => parent);
  children = (id) => this.#children.get(id) ?? [];
  ancestors = (id) => reach(id, this.parents);
  descendants = (id) => reach(id, this.children);

  /** Maps each relative of a term to what it is to that term. */
  kin(id) {
    const named = (ids, name) => [...ids].map((own) => [own, name]);
    return new Map([
      ...named(this.ancestors(id), "ancestor"),
      ...named(this.descendants(id), "descendant"),
      ...named(this.parents(id), "parent"),
      ...named(this.children(id), "child"),
      [id, "chosen"],
    ]);
  }

  /** The graph of a term, all its ancestors, and its `below` nearest descendants. */
  branch(id, below = 0) {
    const ids = new Set([id, ...this.ancestors(id), ...[...this.descendants(id)].slice(0, below)]);
    return this.#graph([...ids], (own) =>
      this.edgesAbove(own).filter(({ parent }) => ids.has(parent)),
    );
  }

  /**
   * A tree of `ids`, with only the ancestors at which their lines of descent meet, down to `levels`
   * of those. Each term hangs from the parent that leads to most of `ids`. An edge that passes over
   * terms is INDIRECT.
   */
  outline(ids, levels) {
    const load = new Map();
    for (const id of ids) {
      for (const own of [id, ...this.ancestors(id)]) load.set(own, (load.get(own) ?? 0) + 1);
    }
    const up = (id) =>
      this.edgesAbove(id).toSorted((a, b) => load.get(b.parent) - load.get(a.parent))[0];
    const onLines = new Set(ids);
    const forks = new Set(ids);
    for (const id of onLines) {
      const parent = up(id)?.parent;
      if (!parent) forks.add(id);
      else (onLines.has(parent) ? forks : onLines).add(parent);
    }
    const level = (id) => (id ? forks.has(id) + level(up(id)?.parent) : 0);
    const kept = new Set([...forks].filter((id) => ids.includes(id) || level(id) <= levels));
    return this.#graph([...kept], (child) => {
      let edge = up(child);
      while (edge && !kept.has(edge.parent))
        edge = { ...up(edge.parent), child, relation: "INDIRECT" };
      return edge ?? [];
    });
  }

  #graph(ids, edgesOf) {
    const sorted = ids.toSorted();
    return { terms: sorted.map((id) => this.terms.get(id)), edges: sorted.flatMap(edgesOf) };
  }
}

function reach(id, next) {
  const found = new Set(next(id));
  for (const own of found) next(own).forEach((further) => found.add(further));
  return found;
}
