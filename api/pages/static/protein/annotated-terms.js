// The terms that a protein is annotated with, and the rows behind them.

import { counted } from "../numbers.js";
import { Source, TermLink } from "../parts/links.js";
import { Table } from "../parts/tables.js";
import { html } from "../vendor/preact.js";
import { EVIDENCE_KINDS, evidenceRank } from "../vocabulary.js";
import { TermList } from "./term-list.js";

const inOrder = (codes) => codes.toSorted((a, b) => evidenceRank(a) - evidenceRank(b));
const kindOf = (code) => EVIDENCE_KINDS[evidenceRank(code)]?.name;

const Code = ({ code }) => html`
  <span class="tag ${evidenceRank(code) === 0 && "solid"}" title=${kindOf(code)}>${code}</span>
`;

const COLUMNS = [
  [
    "Annotated to",
    (row) => html`
      <${TermLink} term=${row.term} />${" "}
      <small>${[row.qualifier, row.isoform].filter(Boolean).join(", ")}</small>
    `,
  ],
  [
    "Evidence",
    (row) =>
      row.evidence &&
      html`
        <${Code} code=${row.evidence} /> <small>${kindOf(row.evidence)}</small>
      `,
  ],
  [
    "Reference",
    (row) => row.references.map((id) => html`<div><${Source} id=${id} /></div>`),
    "short",
  ],
  ["By", (row) => row.assignedBy, "short wide-only"],
];

export function AnnotatedTerms(props) {
  const { annotated, annotations, denials, hierarchy } = props.listing;
  const summary = ({ evidence }) => html`
    <span class="codes">
      ${inOrder(evidence).map((code) => html`<${Code} code=${code} />`)}
    </span>
  `;
  function details({ term }) {
    const below = hierarchy.descendants(term.id);
    const own = annotations.filter((row) => row.term.id === term.id);
    const rows = [...own, ...annotations.filter((row) => below.has(row.term.id))];
    return html`
      <h3>${counted(rows.length, "annotation")}</h3>
      <div class="scrolled"><${Table} label="Annotations" columns=${COLUMNS} rows=${rows} /></div>
    `;
  }
  const empty = annotated.size
    ? "No annotated term is that deep."
    : "It has no annotation in this aspect.";
  return html`
    <section class="card annotated">
      <div class="spread">
        <h2>Annotated</h2>
        <small>From loaded annotations. Filled codes are experimental.</small>
      </div>
      <${TermList} name="annotated" ...${{ ...props, summary, details, empty }} />
      ${
        denials.length > 0 &&
        html`
          <h3>Annotated as NOT having</h3>
          <${Table} label="NOT annotations" columns=${COLUMNS} rows=${denials} />
        `
      }
    </section>
  `;
}
