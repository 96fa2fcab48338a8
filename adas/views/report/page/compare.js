// Two designs side by side.

function comparison(before, after) {
  const result = copy(one("#comparison"));
  compareMeasures(before, after, one("#measures", result));
  const [oldWiring, newWiring] = [diagram(before, 0), diagram(after, 0)];
  markWiring(oldWiring, newWiring, "removed");
  markWiring(newWiring, oldWiring, "added");
  one("#old", result).append(one(".heading", before), oldWiring);
  one("#new", result).append(one(".heading", after), newWiring);
  const diff = one(".diff", result);
  for (const row of align(lines(before), lines(after))) {
    diff.append(...row.map((line) => line ?? element("span")));
  }
  const [removed, added] = [".removed", ".added"].map((kind) => all(kind, diff).length);
  one("#tally", result).textContent =
    removed + added ? `Lines: ${removed} removed, ${added} added.` : "The code is the same.";
  return result;
}

/** A row for each figure, so that a score is only ever set beside one of its own kind. */
function compareMeasures(before, after, card) {
  const sides = [before, after].map((page, side) => {
    all("th", card)[side].textContent = one(".measures", page).title;
    const measures = all("data", one(".measures", page).content);
    return new Map(measures.map((measure) => [measure.dataset.name, measure]));
  });
  for (const name of new Set(sides.flatMap((side) => [...side.keys()]))) {
    const pair = sides.map((side) => side.get(name));
    const cells = pair.map((measure) =>
      element("td", measure?.textContent ?? "–", element("small", measure?.dataset.note ?? "")),
    );
    const heading = element("th", name);
    heading.classList.toggle("item", name.startsWith("Judge: "));
    one("tbody", card).append(element("tr", heading, ...cells, changeCell(...pair)));
  }
}

function changeCell(before, after) {
  if (!before?.value || !after?.value) return element("td");
  if (before.dataset.basis !== after.dataset.basis) return element("td", element("small", "on different tasks"));
  const digits = Number(after.dataset.digits);
  const change = Number((after.value - before.value).toFixed(digits));
  const format = { maximumFractionDigits: digits, signDisplay: "exceptZero" };
  const cell = element("td", change.toLocaleString("en", format));
  if (change) cell.className = change * after.dataset.better > 0 ? "passed" : "failed";
  return cell;
}

function markWiring(page, other, unmatched) {
  const facts = (part) => `${part.dataset.facts} ${part.querySelector("a")?.title}`;
  const theirs = new Map(all("[data-key]", other).map((part) => [part.dataset.key, facts(part)]));
  if (!theirs.size) return; // no diagram to compare with
  for (const part of all("[data-key]", page)) {
    if (!theirs.has(part.dataset.key)) part.classList.add(unmatched);
    else if (theirs.get(part.dataset.key) !== facts(part)) part.classList.add("changed");
  }
}

function lines(page) {
  const found = all(".code code", page);
  found.forEach((line, index) => (line.dataset.line = index + 1));
  return found;
}

/** Rows of [left, right], by the longest common subsequence of the lines. Marks the others. */
function align(left, right) {
  const [a, b] = [left, right].map((side) => side.map((line) => line.textContent));
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const skipping = Math.max(common[i + 1][j], common[i][j + 1]);
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : skipping;
    }
  }
  const rows = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const [removed, added] = [[], []];
    while (a[i] !== b[j]) {
      const fromLeft = j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1]);
      if (fromLeft) removed.push(left[i++]);
      else added.push(right[j++]);
    }
    removed.forEach((line) => line.classList.add("removed"));
    added.forEach((line) => line.classList.add("added"));
    while (removed.length || added.length) rows.push([removed.shift(), added.shift()]);
    if (i < a.length) {
      left[i].classList.add("twin");
      rows.push([left[i++], right[j++]]);
    }
  }
  return rows;
}
