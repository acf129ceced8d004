// Downloads from the server's export URLs.

import { request } from "../api.js";
import { address } from "../router.js";
import { save } from "../save.js";
import { authorization } from "../token.js";
import { html, useState } from "../vendor/preact.js";
import { useAction } from "./action.js";
import { Check, Choice } from "./controls.js";
import { Problem } from "./states.js";

const FORMATS = [
  ["tsv", "Table (TSV)"],
  ["jsonl", "JSON Lines"],
  ["gaf", "GAF 2.2"],
  ["cafa", "CAFA"],
  ["topgo", "topGO"],
  ["clusterprofiler", "clusterProfiler"],
  ["parquet", "Parquet"],
];

/** `path` lies under /export. Without `download` on the link, a refusal shows its cause. */
export function Exports({ path, hasTaxon, parameters }) {
  const [format, setFormat] = useState("tsv");
  const [ancestors, setAncestors] = useState(false);
  const [taxon, setTaxon] = useState("");
  const needsTaxon = format === "gaf" && !hasTaxon;
  const options = { format, view: ancestors ? "all" : null, taxon: needsTaxon ? taxon : null };
  const href = address(`/export/${path}`, { ...options, ...parameters });
  const fetching = useAction(() => fetchFile(href));
  const control = authorization()
    ? html`<button onClick=${fetching.run}>${fetching.waiting ? "Fetching…" : "Download"}</button>`
    : html`<a class="button" rel="external" href=${href}>Download</a>`;
  const taxonField = html`
    <label class="choice">
      NCBI taxon, for proteins without one
      <input
        inputmode="numeric"
        size="8"
        value=${taxon}
        onInput=${(event) => setTaxon(event.target.value.trim())}
      />
    </label>
  `;
  return html`
    <div class="controls">
      <${Choice} label="Format" options=${FORMATS} value=${format} onChange=${setFormat} />
      ${needsTaxon && taxonField}
      <${Check} label="Always add ancestors" checked=${ancestors} onChange=${setAncestors} />
      ${control}
      ${fetching.error && html`<${Problem} error=${fetching.error} />`}
    </div>
  `;
}

/** A link cannot carry a token. */
async function fetchFile(href) {
  const response = await request(href);
  if (!response.ok) throw new Error(await response.text());
  const [, name] = response.headers.get("Content-Disposition").match(/filename="([^"]+)"/);
  save(name, await response.blob());
}
