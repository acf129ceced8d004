// Draws GO terms in layers, from the root down or sideways.

import { curveBasis, curveBumpX, line } from "../vendor/d3.js";
import { Graph, layout } from "../vendor/dagre.js";
import { html, useLayoutEffect, useMemo, useRef } from "../vendor/preact.js";
import { relationName } from "../vocabulary.js";

const BOX = { width: 134, line: 14, padding: 11, letters: 21, lines: 4 };
const SMALLEST_SCALE = 0.72;

/**
 * `graph` is from a Hierarchy. `describe(id)` gives a node's { href, kind?, note?, onClick? }, where
 * `kind` is its class. The view scrolls to the `chosen` node.
 */
export function TermGraph({ graph, describe, chosen, sideways }) {
  const shape = JSON.stringify([graph.terms.map(({ id }) => id), graph.edges, sideways]);
  const { nodes, edges, width, height } = useMemo(() => arrange(graph, sideways), [shape]);
  const frame = useRef();
  useLayoutEffect(() => {
    const view = frame.current;
    const { x, y } = nodes.find(({ id }) => id === chosen) ?? { x: width, y: 0 };
    const scale = view.firstChild.getBoundingClientRect().width / width;
    view.scrollTo(x * scale - view.clientWidth / 2, y * scale - view.clientHeight / 2);
  }, [shape, chosen]);

  const edge = ({ relation, path }) => html`<path class="edge ${relation}" d=${path} />`;
  function node({ id, name, lines, x, y, height: tall }) {
    const { href, kind, note, onClick } = describe(id);
    return html`
      <a
        key=${id}
        class="node ${kind} ${id === chosen && "chosen"}"
        href=${href}
        onClick=${onClick}
      >
        <title>${[name, id, note].filter(Boolean).join(" · ")}</title>
        <rect x=${x - BOX.width / 2} y=${y - tall / 2} width=${BOX.width} height=${tall} rx="6" />
        ${lines.map(
          (text, n) => html`
            <text x=${x} y=${y + (n - (lines.length - 1) / 2) * BOX.line}>${text}</text>
          `,
        )}
      </a>
    `;
  }
  const style = { maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` };
  return html`
    <div class="graph" ref=${frame}>
      <svg
        viewBox="0 0 ${width} ${height}"
        style=${style}
        role="group"
        aria-label="Graph of GO terms"
      >
        ${edges.map(edge)}${nodes.map(node)}
      </svg>
    </div>
  `;
}

export function EdgeLegend({ graph }) {
  const used = new Set(graph.edges.map(({ relation }) => relation));
  const name = (relation) =>
    relation === "INDIRECT" ? "through other terms" : relationName(relation);
  return [...used].sort().map(
    (own) => html`
      <li>
        <i class="stroke ${own}" />
        ${name(own)}
      </li>
    `,
  );
}

function arrange({ terms, edges }, sideways) {
  const spacing = {
    nodesep: sideways ? 6 : 12,
    edgesep: 8,
    ranksep: sideways ? 30 : 22,
    marginx: 4,
    marginy: 4,
  };
  const graph = new Graph().setGraph({ rankdir: sideways ? "LR" : "TB", ...spacing });
  for (const { id, name } of terms) {
    const lines = wrap(name);
    const height = lines.length * BOX.line + BOX.padding;
    graph.setNode(id, { id, name, lines, width: BOX.width, height });
  }
  for (const edge of edges) graph.setEdge(edge.parent, edge.child, {});
  layout(graph);
  const nodes = terms.map(({ id }) => graph.node(id)).sort((a, b) => a.y - b.y || a.x - b.x);
  const { width, height } = graph.graph();
  const curve = line(
    ({ x }) => x,
    ({ y }) => y,
  ).curve(sideways ? curveBumpX : curveBasis);
  const side = (id, sign) => ({
    x: graph.node(id).x + (sign * BOX.width) / 2,
    y: graph.node(id).y,
  });
  // Sideways, the layout's own routes would pass behind a column of siblings.
  function drawn({ parent, child, relation }) {
    const points = sideways ? [side(parent, 1), side(child, -1)] : graph.edge(parent, child).points;
    return { relation, path: curve(points) };
  }
  return { nodes, edges: edges.map(drawn), width, height };
}

/** Breaks at spaces and hyphens, or inside a word that is longer than a line. */
function wrap(name) {
  const most = BOX.letters;
  const pattern = new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S.{0,${most - 2}}-|\\S{${most}}`, "g");
  const lines = name.replaceAll("_", " ").match(pattern) ?? [];
  if (lines.length <= BOX.lines) return lines;
  return [...lines.slice(0, BOX.lines - 1), `${lines[BOX.lines - 1].slice(0, most - 1)}…`];
}
