// How many of a proteome's genes have a term.

import { counted, percent } from "../numbers.js";
import { html } from "../vendor/preact.js";
import { ASPECTS } from "../vocabulary.js";
import { BarChart } from "./bar-chart.js";

export const COVERAGE = `total { genes proteins } processed { proteins } models { notice }
  aspects { aspect annotated { genes } predicted { genes } }`;

export function Coverage({ coverage: { total, processed, aspects } }) {
  const most = total.genes || 1;
  function chart(own) {
    const bar = (label, kind) => ({
      label,
      kind,
      value: own[kind].genes,
      note: percent(own[kind].genes / most),
    });
    const { name } = ASPECTS[own.aspect];
    return html`
      <div>
        <h3>${name}</h3>
        <${BarChart}
          label=${name}
          most=${most}
          bars=${[bar("Annotated", "annotated"), bar("Predicted", "predicted")]}
        />
      </div>
    `;
  }
  const missing = total.proteins - processed.proteins;
  return html`
    <section class="card">
      <div class="spread">
        <h2>Coverage</h2>
        <small>Genes with at least one term. Predictions count from the model's threshold.</small>
      </div>
      <div class="thirds">${aspects.map(chart)}</div>
      ${
        missing > 0 &&
        html`<p class="caution">No prediction is stored for ${counted(missing, "protein")}.</p>`
      }
    </section>
  `;
}
