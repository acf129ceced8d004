// A proteome's proteins: all, those that match a text, or those that have a term.

import { useQuery } from "../api.js";
import { Filter } from "../parts/controls.js";
import { PROTEIN_ROW, TermLink } from "../parts/links.js";
import { Answer } from "../parts/states.js";
import { PAGE, PAGE_SIZE, PagedTable, pageIn, PROTEIN_COLUMNS } from "../parts/tables.js";
import { TOP_TERMS, TopTerms } from "../parts/top-terms.js";
import { adjust } from "../router.js";
import { html } from "../vendor/preact.js";

const ROW = `${PROTEIN_ROW} prediction { ${TOP_TERMS} }`;
const PAGING = `first: ${PAGE_SIZE}, after: $after`;
const TERM = "term(id: $term) { id name }";
const QUERIES = {
  all: `query ($name: String!, $after: String) {
    proteome(name: $name) { page: proteins(${PAGING}) { ${PAGE} nodes { ${ROW} } } }
  }`,
  matching: `query ($name: String!, $after: String, $text: String!) {
    page: searchProteins(text: $text, proteome: $name, ${PAGING}) { ${PAGE} nodes { ${ROW} } }
  }`,
  predicted: `query ($name: String!, $after: String, $term: ID!) {
    ${TERM}
    proteome(name: $name) {
      page: predictedProteins(term: $term, ${PAGING}) { ${PAGE} nodes { protein { ${ROW} } } }
    }
  }`,
  annotated: `query ($name: String!, $after: String, $term: ID!) {
    ${TERM}
    proteome(name: $name) {
      slim(terms: [$term]) { terms { page: proteins(${PAGING}) { ${PAGE} nodes { ${ROW} } } } }
    }
  }`,
};
const COLUMNS = [
  ...PROTEIN_COLUMNS,
  [
    "Predicted terms",
    ({ prediction }) =>
      prediction
        ? html`<${TopTerms} prediction=${prediction} />`
        : html`<span class="muted">No prediction</span>`,
    "half",
  ],
];

export function Proteins({ proteome, view, predicted }) {
  const at = pageIn(view);
  const text = view.find?.trim();
  const basis = predicted ? "predicted" : "annotated";
  const query = QUERIES[view.term ? basis : text ? "matching" : "all"];
  const answer = useQuery(query, { name: proteome.name, after: at.after, text, term: view.term });
  function table(data) {
    const holder = data.proteome?.slim?.terms[0] ?? data.proteome ?? data;
    const page = holder.page ?? { nodes: [] };
    const nodes = page.nodes.map((node) => node.protein ?? node);
    const columns = COLUMNS.filter(([name]) => name !== "Gene" || nodes.some(({ gene }) => gene));
    return html`
      ${
        data.term &&
        html`
          <p>
            Those that are ${basis} to have <${TermLink} term=${data.term} />.
          </p>
        `
      }
      <${PagedTable}
        label="Proteins"
        page=${{ ...page, nodes }}
        at=${at}
        columns=${columns}
        empty="No protein matches."
      />
    `;
  }
  return html`
    <section class="card">
      <div class="controls">
        <${Filter}
          label="Find by id, gene or name"
          value=${view.find}
          onChange=${(find) => adjust({ find, term: null, page: null })}
        />
        ${
          view.term &&
          html`
            <button class="plain" onClick=${() => adjust({ term: null, page: null })}>
              Show all proteins
            </button>
          `
        }
      </div>
      <${Answer} of=${answer}>${table}<//>
    </section>
  `;
}
