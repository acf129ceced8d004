// Downloads from the server's export URLs.

import { address } from "../router.js";
import { html, useState } from "../vendor/preact.js";
import { Check, Choice } from "./controls.js";

const FORMATS = [
  ["tsv", "Table (TSV)"],
  ["jsonl", "JSON Lines"],
  ["gaf", "GAF 2.2"],
  ["cafa", "CAFA"],
  ["topgo", "topGO"],
  ["clusterprofiler", "clusterProfiler"],
  ["parquet", "Parquet"],
];

/** `path` lies under /export. GAF has a taxon in each row, so it is asked for if not known. */
export function Exports({ path, hasTaxon, parameters }) {
  const [format, setFormat] = useState("tsv");
  const [ancestors, setAncestors] = useState(false);
  const [taxon, setTaxon] = useState("");
  const needsTaxon = format === "gaf" && !hasTaxon;
  const options = { format, view: ancestors ? "all" : null, taxon: needsTaxon ? taxon : null };
  const href = address(`/export/${path}`, { ...options, ...parameters });
  const ready = !needsTaxon || /^[1-9]\d*$/.test(taxon);
  const taxonField = html`<label class="choice">
    NCBI taxon
    <input inputmode="numeric" size="8" placeholder="9606" value=${taxon} onInput=${(event) => setTaxon(event.target.value.trim())} />
  </label>`;
  return html`<div class="controls">
    <${Choice} label="Format" options=${FORMATS} value=${format} onChange=${setFormat} />
    ${needsTaxon && taxonField}
    <${Check} label="Always add ancestors" checked=${ancestors} onChange=${setAncestors} />
    ${ready ? html`<a class="button" href=${href} download>Download</a>` : html`<button disabled>Download</button>`}
  </div>`;
}
