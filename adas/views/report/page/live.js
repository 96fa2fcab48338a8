// While the search runs, the page reloads itself: a file can't ask whether it has changed.

const REFRESH_SECONDS = 5;
const QUIET_SECONDS = 2; // since the reader last did anything
const STALE_SECONDS = 600;
const written = new Date(one("#standing time").dateTime);
const secondsSince = (time) => (Date.now() - time) / 1000;
const opened = Date.now();
let lastActive = 0;

function showAge() {
  const age = Math.max(0, secondsSince(written));
  const units = [["day", 86400], ["hour", 3600], ["minute", 60]];
  const [unit, size] = units.find(([, size]) => age >= size) ?? ["second", 1];
  one("#age").textContent = `, ${new Intl.RelativeTimeFormat("en").format(-Math.floor(age / size), unit)}`;
  if (one("#stale")) one("#stale").hidden = age < STALE_SECONDS;
}

function refreshIfIdle() {
  const isChoosing = document.activeElement.matches("select") && secondsSince(lastActive) < 30;
  const isBusy = isChoosing || secondsSince(lastActive) < QUIET_SECONDS || !getSelection().isCollapsed;
  const wait = secondsSince(written) < STALE_SECONDS ? REFRESH_SECONDS : 60;
  if (one("#refresh").checked && !isBusy && !document.hidden && secondsSince(opened) >= wait) {
    clearInterval(refresher);
    location.reload();
  }
}

one("#standing time").textContent = written.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
showAge();
setInterval(showAge, 1000);
const refresher = one("#refresh") && setInterval(refreshIfIdle, 500);
if (refresher) {
  one("#refresh").checked = !memory.paused;
  one("#refresh").addEventListener("change", (event) => (memory.paused = !event.target.checked));
  for (const type of ["keydown", "pointerdown", "wheel", "touchmove"]) {
    addEventListener(type, () => (lastActive = Date.now()), { capture: true, passive: true });
  }
}
