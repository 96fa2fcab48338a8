// Choosing what to show. The address holds the choice, so links and the Back button work.

const TITLE = document.title;
let current = null; // names the view that is shown
let byKey = false; // whether a list was last used from the keyboard

function choice() {
  const found = new URLSearchParams(location.hash.slice(1));
  const [label, against] = ["design", "against"].map((name) => found.get(name) && labelOf(found.get(name)));
  return { label, against, task: found.get("task"), repeat: found.get("repeat") };
}

/** Goes to an address without adding to the history. */
function replaceAddress(values) {
  history.replaceState(history.state, "", `#${new URLSearchParams(values)}`);
}

function route() {
  const { label, against, task, repeat } = choice();
  const isReturn = history.state?.seen;
  if (current !== null) keepPlace(current);
  history.replaceState({ seen: true }, "");
  current = label === null ? "" : JSON.stringify([label, against]);
  one("#overview").hidden = label !== null;
  one("#picked").hidden = label === null;
  const names = [label, against].filter(Boolean).map((each) => pages.get(each)?.dataset.name ?? each);
  document.title = [names.join(" against "), TITLE].filter(Boolean).join(" · ");
  if (label === null) {
    if (!restorePlace(current)) showOverviewAnew();
    return;
  }
  one("#design").value = label;
  one("#against").value = against ?? "";
  one("#view").replaceChildren(view(label, against));
  complete(one("#view"), one("#view"));
  showTrial(label, task, repeat);
  if (isReturn && restorePlace(current)) return;
  // Arrow keys in a list change the choice, and must go on working.
  if (!document.activeElement.matches("select")) one("#view h2").focus({ preventScroll: true });
  scrollTo(0, task && one("#trials") ? scrollY + topOf(one("#trials")) - 16 : 0);
}

function view(label, against) {
  if (!pages.has(label) || (against && !pages.has(against))) return copy(one("#missing"));
  const page = designPage(label);
  return against ? comparison(page, designPage(against)) : page;
}

function showOverviewAnew() {
  scrollTo(0, 0);
  for (const winner of all("#family .winner")) {
    const [box, tree] = [winner, one("#family")].map((part) => part.getBoundingClientRect());
    one("#family").scrollBy(box.right - tree.right + 40, box.bottom - tree.bottom + 40);
  }
}

function choose() {
  const values = { design: one("#design").value };
  if (one("#against").value) values.against = one("#against").value;
  if (byKey) {
    replaceAddress(values);
    history.replaceState(null, "");
    route();
  } else {
    location.hash = new URLSearchParams(values);
  }
}

function pickTrial(row) {
  const { task, repeat } = row.dataset;
  const { label } = choice();
  replaceAddress({ design: label, task, ...(repeat > 1 && { repeat }) });
  showTrial(label, task, repeat);
  if (topOf(one("#trial")) < 0) one("#trials").scrollIntoView();
}

const names = [...pages].map(([label, page]) => [page.dataset.name, label]);
names.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
for (const list of all("select")) {
  list.append(...names.map(([name, label]) => new Option(name, label)));
  list.addEventListener("keydown", () => (byKey = true));
  for (const type of ["pointerdown", "blur"]) list.addEventListener(type, () => (byKey = false));
  list.addEventListener("change", choose);
}
one("#view").addEventListener("click", ({ target }) => {
  if (target.closest("button.result")) pickTrial(target.closest("button.result"));
});
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("pagehide", () => {
  keepPlace(current);
  saveMemory();
});
if (memory.table) restoreTable(memory.table);
complete(document);
route();
