// Sorting and filtering the table.

function sortBy(header, direction) {
  all("#designs thead th").forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", direction);
  const body = one("#designs tbody");
  const key = (row) => row.cells[header.cellIndex].dataset.sort;
  const sign = direction === "ascending" ? 1 : -1;
  const known = [...body.rows].filter(key);
  known.sort((a, b) => sign * (key(a) - key(b) || key(a).localeCompare(key(b))));
  body.prepend(...known); // rows without a value stay last
}

/** A number is a generation, or a whole word of a name. Other words may be anywhere in the row. */
function filterBy(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = all("#designs tbody tr");
  for (const row of rows) {
    const [, generation, design] = row.cells;
    const named = `${generation.textContent} ${design.dataset.sort}`.split(/\W+/);
    const told = `${generation.textContent} ${design.textContent} ${row.dataset.words}`.toLowerCase();
    row.hidden = !words.every((word) => (/^\d+$/.test(word) ? named : told).includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  one("#shown").textContent = words.length ? `${shown} of ${rows.length}` : "";
}

function tableState() {
  const header = one("#designs [aria-sort]");
  return header && [header.textContent, header.getAttribute("aria-sort"), one("#filter").value];
}

function restoreTable([column, direction, text]) {
  const header = all("#designs thead th").find((header) => header.textContent === column);
  if (!header) return;
  sortBy(header, direction);
  filterBy((one("#filter").value = text));
}

for (const header of all("#designs thead th")) {
  one("button", header).addEventListener("click", () => {
    const flipped = { ascending: "descending", descending: "ascending" };
    sortBy(header, flipped[header.getAttribute("aria-sort")] ?? header.dataset.first);
  });
}
one("#filter")?.addEventListener("input", (event) => filterBy(event.target.value));
