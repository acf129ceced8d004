// Tests a pasted list of proteins against its proteome.

import { ask, useQuery } from "../api.js";
import { counted, fromLog10, small, whole } from "../numbers.js";
import { useAction } from "../parts/action.js";
import { TermLink } from "../parts/links.js";
import { Answer, Problem } from "../parts/states.js";
import { PAGE, PAGE_SIZE, PagedTable, pageIn } from "../parts/tables.js";
import { changed, go } from "../router.js";
import { save, table } from "../save.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";
import { ASPECTS } from "../vocabulary.js";

const MOST_FDR = 0.05;
const DOWNLOAD_PAGE = 200;
const ENRICHMENT = `query ($ids: [ID!]!, $name: String!, $basis: Basis, $first: Int!, $after: String) {
  enrichment(proteins: $ids, proteome: $name, basis: $basis) {
    studySize backgroundSize testedTerms
    unmatched { unknown outside ambiguous { id } }
    terms(maxFdr: ${MOST_FDR}, first: $first, after: $after) {
      ${PAGE} nodes { term { id name aspect } count backgroundCount foldEnrichment log10P fdr ids }
    }
  }
}`;
const COLUMNS = [
  [
    "Term",
    ({ term }) => html`
      <${TermLink} term=${term} /> <small>${ASPECTS[term.aspect].short}</small>
    `,
  ],
  [
    "In the list",
    ({ count, ids }) => html`
      <details>
        <summary>${whole(count)}</summary>
        <small>${ids.join(", ")}</small>
      </details>
    `,
  ],
  ["In the proteome", ({ backgroundCount }) => whole(backgroundCount), "number wide-only"],
  ["Fold", ({ foldEnrichment }) => foldEnrichment.toFixed(1), "number"],
  ["p", ({ log10P }) => fromLog10(log10P), "number wide-only"],
  ["FDR", ({ fdr }) => small(fdr), "number"],
];
const FILE_COLUMNS = [
  "id",
  "name",
  "aspect",
  "count",
  "backgroundCount",
  "foldEnrichment",
  "log10P",
  "fdr",
  "ids",
];

/** The list is kept in the URL's fragment, which can be long and is never sent to a server. */
const listInAddress = () => new URLSearchParams(location.hash.slice(1)).get("ids") ?? "";

/** An id never holds a space, but it may hold a comma: `a,b` is split only if it is alone. */
function idsIn(text) {
  const words = text.split(/[,;]*(?:\s+|$)/).filter(Boolean);
  return words.length === 1 ? words[0].split(/[,;]/).filter(Boolean) : words;
}

export function Enrichment({ proteome, view, predicted, basisChoice }) {
  const submitted = listInAddress();
  const [typed, setTyped] = useState(submitted);
  useLayoutEffect(() => setTyped(submitted), [submitted]);
  const at = pageIn(view);
  const variables = { ids: idsIn(submitted), name: proteome.name, basis: { predicted } };
  const answer = useQuery(submitted && ENRICHMENT, {
    ...variables,
    first: PAGE_SIZE,
    after: at.after,
  });
  function submit(event) {
    event.preventDefault();
    go(`${changed({ page: null }).split("#")[0]}#${new URLSearchParams({ ids: typed.trim() })}`, {
      stay: true,
    });
  }
  const outcome = ({ enrichment }) => html`<${Outcome} ...${{ enrichment, at, variables }} />`;
  return html`
    <form class="card" onSubmit=${submit}>
      <h2>Which terms stand out in a list?</h2>
      <label for="study">Protein ids or gene symbols, one to a line</label>
      <textarea
        id="study"
        rows="5"
        required
        spellcheck=${false}
        value=${typed}
        onInput=${(event) => setTyped(event.target.value)}
      />
      <div class="spread">
        ${basisChoice}
        <button class="primary">Test the list</button>
      </div>
    </form>
    ${submitted && html`<section class="card"><${Answer} of=${answer}>${outcome}<//></section>`}
  `;
}

function Outcome({ enrichment, at, variables }) {
  const { studySize, backgroundSize, testedTerms, unmatched, terms } = enrichment;
  const download = useAction(async () =>
    save("enrichment.tsv", table(FILE_COLUMNS, await everyRow(variables))),
  );
  const leftOut = (ids, why) =>
    ids.length > 0 &&
    html`
      <p class="caution scrolled">Left out, ${why} (${whole(ids.length)}): ${ids.join(", ")}</p>
    `;
  return html`
    <div class="spread">
      <h2>${counted(terms.totalCount, "enriched term")}</h2>
      ${
        terms.totalCount > 0 &&
        html`
          <button onClick=${download.run}>
            ${download.waiting ? "Fetching…" : "Download (TSV)"}
          </button>
        `
      }
    </div>
    ${download.error && html`<${Problem} error=${download.error} />`}
    <p class="muted">
      ${counted(studySize, "gene")} against ${whole(backgroundSize)}, by Fisher's one-sided test,
      with Benjamini–Hochberg's FDR over ${counted(testedTerms, "term")}.
    </p>
    ${leftOut([...unmatched.unknown, ...unmatched.outside], "as not in this proteome")}
    ${leftOut(
      unmatched.ambiguous.map(({ id }) => id),
      "as naming several genes",
    )}
    <${PagedTable}
      label="Enriched terms"
      page=${terms}
      at=${at}
      columns=${COLUMNS}
      empty="No term has an FDR of ${MOST_FDR} or less."
    />
  `;
}

async function everyRow(variables, after = null) {
  const { enrichment } = await ask(ENRICHMENT, { ...variables, first: DOWNLOAD_PAGE, after });
  const { nodes, pageInfo } = enrichment.terms;
  const rows = nodes.map((node) => ({ ...node, ...node.term }));
  return pageInfo.hasNextPage
    ? [...rows, ...(await everyRow(variables, pageInfo.endCursor))]
    : rows;
}
