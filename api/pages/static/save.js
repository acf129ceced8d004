// Hands the user a file that the page has made.

/** Tab-separated, with a header. What a spreadsheet would run as a formula stays text. */
export function table(columns, rows) {
  const cell = (value) =>
    typeof value === "number"
      ? value
      : `${value ?? ""}`.replace(/\s/g, " ").replace(/^(?=[=+\-@"])/, "'");
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row[column])))];
  return lines.map((cells) => `${cells.join("\t")}\n`).join("");
}

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
