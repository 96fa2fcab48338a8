// The page is already written. These scripts, joined in one, only move its parts about.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const copy = (template) => document.importNode(template.content, true);
const pages = new Map(all("script[data-label]").map((page) => [page.dataset.label, page]));

function element(tag, ...contents) {
  const made = document.createElement(tag);
  made.append(...contents);
  return made;
}

/** Takes what the commands take: a label, `best`, `cheapest` or a name. */
function labelOf(wanted) {
  if (wanted === "best") return document.body.dataset.best;
  if (pages.has(wanted)) return wanted;
  if (wanted === "cheapest") return document.body.dataset.cheapest;
  const isNamed = (page) => page.dataset.alias.toLowerCase() === wanted.toLowerCase();
  return [...pages.values()].find(isNamed)?.dataset.label ?? wanted;
}

function designPage(label) {
  const template = element("template");
  template.innerHTML = pages.get(label).text; // from design.html, which escapes every value
  return copy(template);
}

const diagram = (page, number) => copy(one(`[data-diagram="${number}"]`, page));
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/** Fills in what is kept once for a whole page: diagrams, and the folder that the page is in. */
function complete(part, page) {
  for (const slot of all("[data-draw]", part)) slot.replaceChildren(diagram(page, slot.dataset.draw));
  if (location.protocol !== "file:") return;
  const folder = decodeURIComponent(location.pathname.replace(/[^/]*$/, ""));
  for (const word of all("[data-beside]", part)) word.textContent = quoted(folder + word.dataset.beside);
}

// One trial of a design.

/** `task` may name a case of the task too, as in `task: case`. */
function showTrial(label, task, repeat) {
  const rows = all("#view button.result");
  let ofTask = rows.filter((row) => row.dataset.task === task);
  if (!ofTask.length) ofTask = rows.filter((row) => task?.startsWith(`${row.dataset.task}: `));
  const row = ofTask.find((row) => row.dataset.repeat === repeat) ?? ofTask[0] ?? one("#view .first");
  if (!row) return;
  rows.forEach((other) => other.setAttribute("aria-current", other === row));
  const { split, task: id, repeat: number } = row.dataset;
  const kind = element("small", `${split} task${number > 1 ? `, repeat ${number}` : ""}`);
  const panel = row.nextElementSibling?.content ? copy(row.nextElementSibling) : noPanel(label, row);
  const caution = split === "held-out" ? [copy(one("#held-out"))] : [];
  one("#trial").replaceChildren(element("h3", `${id}: ${row.lastChild.textContent} `, kind), ...caution, panel);
  complete(one("#trial"), one("#view"));
  const [place, list] = [row, one("#results")].map((part) => part.getBoundingClientRect());
  if (place.top < list.top || place.bottom > list.bottom) one("#results").scrollTop += place.top - list.top - 80;
}

function noPanel(label, row) {
  const panel = copy(one("#no-panel"));
  const { task, repeat } = row.dataset;
  one(".command code:nth-child(2)", panel).after(" ", element("code", quoted(label)));
  const flags = task.startsWith("-") ? [`--task=${task}`] : ["--task", task];
  if (repeat > 1) flags.push("--repeat", repeat);
  one(".command", panel).append(...flags.flatMap((word) => [" ", element("code", quoted(word))]));
  return panel;
}
