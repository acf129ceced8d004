// Works out which terms of one aspect a protein's page lists, and in what order.

import { Hierarchy } from "../hierarchy.js";
import { within } from "../numbers.js";
import { evidenceRank } from "../vocabulary.js";

/**
 * `protein` and `scored` are the API's annotated and predicted terms, each as { all, specific }.
 * Either may be missing. Each entry of the result is { term, score?, components?, evidence? }.
 */
export function listTerms({ aspect, protein, scored, roots, view }) {
  const byId = (entries = []) =>
    new Map(
      entries
        .filter(({ term }) => term.aspect === aspect && term.depth !== 0)
        .map((own) => [own.term.id, own]),
    );
  const best = ({ evidence }) => Math.min(evidenceRank(null), ...evidence.map(evidenceRank));
  const annotated = byId(
    protein?.all.toSorted(
      (a, b) =>
        best(a) - best(b) || b.term.depth - a.term.depth || a.term.name.localeCompare(b.term.name),
    ),
  );
  const predicted = byId(scored?.all);
  const terms = [...annotated.values(), ...predicted.values()].map(({ term }) => term);
  const depth = within(view.depth, 1, Infinity) ?? 1;
  function shown(entries, specific = []) {
    const ids = new Set(specific);
    return [...entries.values()].filter(
      ({ term }) => term.depth >= depth && (view.ancestors || ids.has(term.id)),
    );
  }
  const rows = (protein?.annotations ?? []).filter(({ term }) => term.aspect === aspect);
  return {
    hierarchy: new Hierarchy([...roots.filter((root) => root?.aspect === aspect), ...terms]),
    depth,
    deepest: Math.max(2, depth, ...terms.map((term) => term.depth)),
    annotated,
    predicted,
    annotations: rows.filter((row) => !row.negated),
    denials: rows.filter((row) => row.negated),
    shown: {
      annotated: shown(
        annotated,
        protein?.specific.map(({ id }) => id),
      ),
      predicted: shown(
        predicted,
        scored?.specific.map(({ term }) => term.id),
      ),
    },
  };
}
