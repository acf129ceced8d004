// What the API's enums and GO's evidence codes are called on the pages.

export const ASPECTS = {
  MOLECULAR_FUNCTION: { name: "Molecular function", short: "Function", root: "GO:0003674" },
  BIOLOGICAL_PROCESS: { name: "Biological process", short: "Process", root: "GO:0008150" },
  CELLULAR_COMPONENT: { name: "Cellular component", short: "Component", root: "GO:0005575" },
};

export const METHODS = {
  ENSEMBLE: ["Ensemble", "All evidence combined. Its scores are probabilities."],
  DEEPGOPLUS: ["DeepGOPlus", "The sequence network and similar proteins."],
  INGA: ["INGA", "Ranked hits, domain architecture and interactions."],
  CNN: ["Sequence network", "A convolutional network that reads the residues."],
  DIAMOND_SCORE: ["Hit share", "The share of the hits' bit scores that has the term."],
  DIAMOND_BLAST: ["Best hit", "The best hit that has the term."],
  HOMOLOGY: ["Homology", "The terms of similar annotated proteins."],
  HIT_RANK: ["Hit rank", "The rank of the first hit that has the term."],
  ARCHITECTURE: ["Architecture", "Terms enriched among proteins with the same domains."],
  INTERACTION: ["Interactions", "Terms enriched among interaction partners."],
  EMBEDDING: ["Language model", "Proteins that lie close by ESM-2's embedding."],
  NAIVE: ["Naive", "How common the term is. A baseline that ignores the sequence."],
};

export const methodName = (method) => METHODS[method][0];

/** The most direct kind comes first. */
export const EVIDENCE_KINDS = [
  ["experimental", "EXP IDA IPI IMP IGI IEP HTP HDA HMP HGI HEP"],
  ["stated by an author or curator", "TAS NAS IC"],
  ["phylogenetic", "IBA IBD IKR IRD"],
  ["computational, reviewed", "ISS ISO ISA ISM IGC RCA"],
  ["electronic, not reviewed", "IEA"],
].map(([name, codes]) => ({ name, codes: codes.split(" ") }));

/** Its place in EVIDENCE_KINDS. A row without a code comes after them all. */
export function evidenceRank(code) {
  const rank = EVIDENCE_KINDS.findIndex(({ codes }) => codes.includes(code));
  return rank < 0 ? EVIDENCE_KINDS.length : rank;
}

export const relationName = (relation) => relation.toLowerCase().replaceAll("_", " ");

/** The method that the address bar names, if any. */
export const methodIn = (view) =>
  Object.keys(METHODS).find((own) => own === view.method?.toUpperCase());
