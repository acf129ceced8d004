#!/bin/bash
# Rebuilds api/graphiql/graphiql.{js,css}.gz and LICENSES.txt from npm. Needs node 20.
set -euo pipefail
target=$(cd "$(dirname "$0")/../api/graphiql" && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
npm install --prefix . --no-audit --no-fund --ignore-scripts --save-exact \
  graphiql@3.9.0 graphql@16.16.0 graphql-ws@5.16.2 react@18.3.1 react-dom@18.3.1 esbuild@0.28.2

cat > entry.js <<'JS'
import { createGraphiQLFetcher } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import { createClient } from "graphql-ws";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const url = location.origin + location.pathname;
let headers; // Those of the editor's Headers tab, which is where a token goes.
const wsClient = createClient({ url: url.replace(/^http/, "ws"), connectionParams: () => headers });
const send = createGraphiQLFetcher({ url, wsClient, enableIncrementalDelivery: false });
const fetcher = (request, options) => ((headers = options?.headers), send(request, options));
const root = document.getElementById("graphiql");
const query = new URLSearchParams(location.search).get("query") ?? undefined;
createRoot(root).render(createElement(GraphiQL, { fetcher, query, defaultQuery: root.dataset.query }));
JS
npx esbuild entry.js --bundle --minify --legal-comments=none --metafile=meta.json \
  --define:process.env.NODE_ENV='"production"' --outfile=graphiql.js
# Nine tenths of the style sheet are fonts. The system's own do as well.
perl -0pe 's/\@font-face\s*\{[^}]*\}//g' node_modules/graphiql/graphiql.css |
  npx esbuild --loader=css --minify --legal-comments=none > graphiql.css
for file in graphiql.js graphiql.css; do gzip -9nc $file > "$target/$file.gz"; done

node > "$target/LICENSES.txt" <<'JS'
const fs = require("fs");
const inputs = Object.keys(require("./meta.json").outputs["graphiql.js"].inputs);
const folders = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const users = new Map();
for (const folder of [...folders].sort()) {
  const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`));
  const file = fs.readdirSync(folder).find((own) => /^licen[cs]e/i.test(own));
  const text = file ? fs.readFileSync(`${folder}/${file}`, "utf8").trim() : `Licence: ${license}`;
  users.set(text, [...(users.get(text) ?? []), `${name} ${version}`]);
}
console.log("The packages in graphiql.js.gz and graphiql.css.gz, which tools/bundle_graphiql.sh makes.");
for (const [text, names] of users) console.log(`\n${"=".repeat(80)}\n${names.join("\n")}\n\n${text}`);
JS
