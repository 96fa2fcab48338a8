// Keeps the reader's place in each view, through Back and through a reload.

const STORE = `adas ${location.pathname}`;
const memory = { places: {} };
try {
  Object.assign(memory, JSON.parse(sessionStorage.getItem(STORE)));
} catch {} // a browser may refuse storage, and then only a reload loses the place

const shownView = () => one(one("#overview").hidden ? "#picked" : "#overview");
const topOf = (part) => part.getBoundingClientRect().top;
const scrollers = () => all(".scroll, .results, pre[tabindex]", shownView());
const controls = () => all("a[href], button, input, select, summary, [tabindex]", shownView());
const nameOf = (control) => control.id || control.getAttribute("href") || control.textContent.slice(0, 80);

/** The place is kept beside the nearest landmark, since a running search adds to what is above. */
function keepPlace(view) {
  const landmarks = all("[id]", shownView()).filter((part) => part.offsetParent && part.id !== "results");
  const distances = landmarks.map((part) => Math.abs(topOf(part)));
  const nearest = landmarks[distances.indexOf(Math.min(...distances))];
  const focus = document.activeElement;
  memory.places[view] = {
    y: scrollY,
    landmark: scrollY > 0 && nearest && [nearest.id, topOf(nearest)],
    open: all("details", shownView()).map((details) => details.open),
    scrolled: scrollers().map((part) => [part.scrollLeft, part.scrollTop]),
    scrollers: scrollers().map((part) => part.id),
    focus: controls().includes(focus) && [focus.closest("[id]").id, nameOf(focus)],
  };
}

function restorePlace(view) {
  const place = memory.places[view];
  if (!place) return false;
  all("details", shownView()).forEach((details, index) => (details.open = place.open[index] ?? details.open));
  scrollers().forEach((part, index) => {
    const scrolled = place.scrolled[part.id ? place.scrollers.indexOf(part.id) : index];
    if (scrolled) part.scrollTo(...scrolled);
  });
  if (place.focus) {
    const [within, name] = place.focus;
    const isIt = (control) => control.closest("[id]").id === within && nameOf(control) === name;
    controls().find(isIt)?.focus({ preventScroll: true });
  }
  const landmark = place.landmark && document.getElementById(place.landmark[0]);
  scrollTo(0, landmark?.offsetParent ? scrollY + topOf(landmark) - place.landmark[1] : place.y);
  return true;
}

function saveMemory() {
  memory.table = tableState();
  try {
    sessionStorage.setItem(STORE, JSON.stringify(memory));
  } catch {}
}
