// The frame around every page, and the choice of the page.

import { HomePage } from "./home/page.js";
import { ArchitecturePage } from "./pages/architecture.js";
import { JobPage } from "./pages/job.js";
import { SearchPage } from "./pages/search.js";
import { TermPage } from "./pages/term.js";
import { Outside } from "./parts/links.js";
import { SearchBox } from "./parts/search-box.js";
import { Problem } from "./parts/states.js";
import { ProteinPage } from "./protein/protein-page.js";
import { SequencePage } from "./protein/sequence-page.js";
import { ProteomePage } from "./proteome/page.js";
import { useLocation } from "./router.js";
import { html, render, useErrorBoundary, useLayoutEffect, useRef } from "./vendor/preact.js";

/** Each page, and the parameters that say what it is about. The others only adjust the view. */
const PAGES = {
  "/": [HomePage],
  "/architecture": [ArchitecturePage, "of"],
  "/job": [JobPage, "id"],
  "/protein": [ProteinPage, "id", "proteome"],
  "/proteome": [ProteomePage, "name"],
  "/search": [SearchPage, "q"],
  "/sequence": [SequencePage, "job", "record", "digest"],
  "/term": [TermPage, "id"],
};

function App() {
  const { path, parameters } = useLocation();
  const [Page, ...names] = PAGES[path];
  const subject = JSON.stringify([path, ...names.map((name) => parameters[name])]);
  const main = useRef();
  const first = useRef(true);
  useLayoutEffect(() => {
    if (!first.current) main.current.focus({ preventScroll: true });
    first.current = false;
  }, [subject]);
  return html`
    <button class="skip" onClick=${() => main.current.focus()}>Skip to the content</button>
    <header class="masthead">
      <a class="brand" href="/">
        <img src=${import.meta.resolve("./icon.svg")} alt="" />
        Protlore
      </a>
      ${path !== "/" && html`<${SearchBox} key=${subject} />`}
      <nav aria-label="Site">
        ${path !== "/" && html`<a href="/">Predict</a>`}
        <a href="/graphql" target="_blank">API</a>
      </nav>
    </header>
    <main ref=${main} tabindex="-1">
      <${Guarded} key=${subject}><${Page} view=${parameters} /><//>
    </main>
    <footer>
      Terms are those of the${" "}
      <${Outside} href="https://geneontology.org">Gene Ontology<//>
      .
    </footer>
  `;
}

function Guarded({ children }) {
  const [error, retry] = useErrorBoundary(console.error);
  return error ? html`<${Problem} error=${error} retry=${retry} />` : children;
}

render(html`<${App} />`, document.body);
