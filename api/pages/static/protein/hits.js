// The reference proteins that resemble a sequence.

import { useQuery } from "../api.js";
import { percent, small, whole } from "../numbers.js";
import { ProteinLink } from "../parts/links.js";
import { Answer, Empty } from "../parts/states.js";
import { Table } from "../parts/tables.js";
import { adjust } from "../router.js";
import { html } from "../vendor/preact.js";

export const NAMES = "query ($ids: [ID!]!) { proteins(ids: $ids) { id gene name } }";
const COLUMNS = [
  [
    "Protein",
    ({ accession, protein }) => (protein ? html`<${ProteinLink} protein=${protein} />` : accession),
    "id",
  ],
  ["Name", ({ protein }) => [protein?.gene, protein?.name].filter(Boolean).join(" · ")],
  ["Identity", ({ identity }) => identity !== null && percent(identity), "number"],
  ["Bits", ({ bitscore }) => whole(Math.round(bitscore)), "number wide-only"],
  ["E-value", ({ evalue }) => small(evalue), "number"],
];

export function Hits({ hits, view }) {
  const open = Boolean(view.hits);
  const names = useQuery(open ? NAMES : null, { ids: hits.map(({ accession }) => accession) });
  function table({ proteins }) {
    if (!hits.length) return html`<${Empty}>This prediction rests on no similar protein.<//>`;
    const rows = hits.map((hit, n) => ({ ...hit, protein: proteins[n] }));
    return html`<${Table} label="Similar proteins" columns=${COLUMNS} rows=${rows} />`;
  }
  return html`
    <details
      class="card"
      open=${open}
      onToggle=${(event) => adjust({ hits: event.target.open ? 1 : null })}
    >
      <summary>
        <h2>
          Similar proteins
          <span class="count">${whole(hits.length)}</span>
        </h2>
      </summary>
      ${open && html`<${Answer} of=${names}>${table}<//>`}
    </details>
  `;
}
