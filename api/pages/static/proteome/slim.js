// A proteome's genes, counted under the broad terms of a GO slim.

import { useQuery } from "../api.js";
import { counted, percent, whole } from "../numbers.js";
import { Choice } from "../parts/controls.js";
import { Answer, Empty } from "../parts/states.js";
import { aspectIn, AspectTabs } from "../parts/tabs.js";
import { address, adjust } from "../router.js";
import { html } from "../vendor/preact.js";
import { BarChart } from "./bar-chart.js";

const USUAL_SLIM = "goslim_generic";
const SLIM = `query ($name: String!, $terms: [ID!]!, $basis: Basis, $aspect: Aspect!) {
  proteome(name: $name) { slim(terms: $terms, basis: $basis) {
    geneCount
    terms(aspect: $aspect) { count term { id name } }
    unmapped(aspect: $aspect) { count }
    withoutTerms(aspect: $aspect) { count }
  } }
}`;

export function Slim({ proteome: { name }, slims, view, predicted, basisChoice }) {
  const names = slims.map((own) => own.name);
  const slim = [view.slim, USUAL_SLIM, names[0]].find((own) => names.includes(own));
  const aspect = aspectIn(view);
  // Every gene lies under a root, so a root would hide those that the slim has no term for.
  const ids = slims
    .find((own) => own.name === slim)
    ?.terms.filter(({ depth }) => depth)
    .map(({ id }) => id);
  const answer = useQuery(slim && SLIM, { name, terms: ids, aspect, basis: { predicted } });
  const kind = predicted ? "predicted" : "annotated";
  function chart({ proteome: { slim: summary } }) {
    const { geneCount, terms, unmapped, withoutTerms } = summary;
    const bar = ({ term, count }) => ({
      label: html`
        <a href=${address("/proteome", { name, tab: "proteins", basis: kind, term: term.id })}>
          ${term.name}
        </a>
      `,
      value: count,
      note: percent(count / geneCount),
      kind,
    });
    const bars = terms.filter(({ count }) => count).map(bar);
    return html`
      ${
        bars.length
          ? html`<${BarChart} label="Genes per slim term" bars=${bars} />`
          : html`<${Empty}>No gene is ${kind} to have a term of this slim.<//>`
      }
      <p>
        <small>
          A gene counts under each term that fits it. Of ${counted(geneCount, "gene")}, those
          with no term in this aspect number ${whole(withoutTerms.count)}, and those with only terms
          outside the slim ${whole(unmapped.count)}.
        </small>
      </p>
    `;
  }
  const contents = html`
    <div class="controls">
      ${basisChoice}
      <${Choice}
        label="Slim"
        options=${names.map((own) => [own, own])}
        value=${slim}
        onChange=${(own) => adjust({ slim: own })}
      />
    </div>
    <${AspectTabs} chosen=${aspect} onChoose=${(own) => adjust({ aspect: own })}>
      <${Answer} of=${answer}>${chart}<//>
    <//>
  `;
  return html`
    <section class="card slim">
      <h2>What its genes do</h2>
      ${slim ? contents : html`<${Empty}>The loaded ontology has no slim.<//>`}
    </section>
  `;
}
