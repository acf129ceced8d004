// The graph of a protein's listed terms, or of the chosen term's branch.

import { whole } from "../numbers.js";
import { Empty } from "../parts/states.js";
import { EdgeLegend, TermGraph } from "../parts/term-graph.js";
import { adjust, changed } from "../router.js";
import { html } from "../vendor/preact.js";

/** More terms than these are hard to read. */
const MOST = {
  narrow: { listed: 12, levels: 3, below: 5 },
  wide: { listed: 150, levels: 6, below: 20 },
};

export function GraphCard({ listing, chosen, view }) {
  const { hierarchy, annotated, predicted, shown } = listing;
  const ranked = Object.values(shown).flatMap((list) =>
    list.map(({ term }, rank) => ({ id: term.id, rank })),
  );
  const listed = [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ id }) => id))];
  const most = view.graph ? MOST.wide : MOST.narrow;
  const wanted = chosen ? [...hierarchy.descendants(chosen)] : listed;
  const graph = chosen
    ? hierarchy.branch(chosen, most.below)
    : hierarchy.outline(listed.slice(0, most.listed), most.levels);
  function describe(id) {
    const score = predicted.get(id)?.score;
    return {
      href: changed({ term: id }),
      kind: annotated.has(id) ? "annotated" : score && "predicted",
      note: [annotated.has(id) && "annotated", score && `predicted at ${score.toFixed(2)}`]
        .filter(Boolean)
        .join(", "),
      onClick(event) {
        event.preventDefault();
        adjust({ term: id === chosen ? null : id });
      },
    };
  }
  const drawn = graph.terms.filter(({ id }) => wanted.includes(id)).length;
  const noun = chosen ? "descendants" : "listed terms";
  const drawing = html`
    <${TermGraph} graph=${graph} describe=${describe} chosen=${chosen} sideways=${!chosen} />
    <ul class="legend">
      ${
        annotated.size > 0 &&
        html`
          <li>
            <i class="swatch annotated" />
            annotated
          </li>
        `
      }
      ${
        predicted.size > 0 &&
        html`
          <li>
            <i class="swatch predicted" />
            predicted only
          </li>
        `
      }
      <${EdgeLegend} graph=${graph} />
      ${
        drawn < wanted.length &&
        html`
          <li>
            ${whole(drawn)} of ${whole(wanted.length)} ${noun} drawn
          </li>
        `
      }
    </ul>
  `;
  return html`
    <section class="card graph-card">
      <div class="spread">
        <h2>${chosen ? "The chosen term in GO" : "Its terms in GO"}</h2>
        <div class="controls">
          ${
            chosen &&
            html`
              <button class="plain" onClick=${() => adjust({ term: null, list: null })}>
                All terms
              </button>
            `
          }
          <button class="plain" onClick=${() => adjust({ graph: view.graph ? null : "wide" })}>
            ${view.graph ? "Shrink" : "Enlarge"}
          </button>
        </div>
      </div>
      ${graph.terms.length ? drawing : html`<${Empty}>There is no term to draw.<//>`}
    </section>
  `;
}
