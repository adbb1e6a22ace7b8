// Sorting, filtering and opening rows. The pages are complete without it.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const runsOf = (part) => all("tr.run", part);
const box = document.getElementById("filter");

// The address holds the sort and the filter, so that Reload, Back and a shared link keep them.
function remember(key, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(key, value);
  else address.searchParams.delete(key);
  history.replaceState(null, "", address);
}

function detailOf(run) {
  const opener = run.querySelector(".opener");
  return opener && document.getElementById(opener.getAttribute("aria-controls"));
}

function showDetail(run) {
  const open = run.querySelector(".opener").getAttribute("aria-expanded") === "true";
  detailOf(run).hidden = run.hidden || !open;
}

function toggle(run) {
  const opener = run.querySelector(".opener");
  opener.setAttribute("aria-expanded", opener.getAttribute("aria-expanded") !== "true");
  showDetail(run);
}

// A cell without a value goes last in either order.
function compare(first, second, sign) {
  const [a, b] = [first, second].map((cell) => cell.dataset.value ?? cell.textContent.trim());
  if (a === "" || b === "") return (a === "") - (b === "");
  return sign * ("value" in first.dataset ? a - b : a.localeCompare(b, "en", { numeric: true }));
}

function sort(heading, order) {
  const table = heading.closest("table");
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const [column, sign] = [heading.cellIndex, order === "ascending" ? 1 : -1];
  for (const body of all("tbody:not([data-fixed])", table)) {
    const runs = runsOf(body).sort((a, b) => compare(a.cells[column], b.cells[column], sign));
    body.append(...runs.flatMap((run) => [run, detailOf(run)]).filter(Boolean));
  }
}

function sortBy(heading) {
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  sort(heading, order);
  remember(heading.closest("table").id, `${heading.dataset.key} ${order}`);
}

// A query holds tags, which count only as whole phrases, and parts of names. A row needs one of
// the names, and one tag of each facet that is asked for.
const spaced = (text) => ` ${text.toLowerCase().split(/[\s,;]+/).filter(Boolean).join(" ")} `;
const chips = all("[data-facet]").sort((a, b) => b.value.length - a.value.length);

function parse(query) {
  let rest = spaced(query);
  const chosen = chips.filter((chip) => {
    const before = rest;
    const phrase = spaced(chip.value).trim();
    rest = rest.replaceAll(` ${phrase} `, " ").replaceAll(` ${phrase}s `, " ");
    return rest !== before;
  });
  return { chosen, names: rest.split(" ").filter(Boolean) };
}

function matches(run, { chosen, names }) {
  const tags = JSON.parse(run.dataset.tags);
  const has = (chip) => tags[chip.dataset.facet]?.includes(chip.value);
  const alike = (chip) => chosen.filter((other) => other.dataset.facet === chip.dataset.facet);
  const named = names.some((name) => run.dataset.name.toLowerCase().includes(name));
  return (named || !names.length) && chosen.every((chip) => alike(chip).some(has));
}

function filter(query) {
  const table = document.getElementById("sort");
  const [runs, wanted] = [runsOf(table), parse(query)];
  for (const run of runs) {
    run.hidden = !matches(run, wanted) && spaced(run.dataset.name) !== spaced(query);
    if (detailOf(run)) showDetail(run);
  }
  for (const body of table.tBodies) body.hidden = runsOf(body).every((run) => run.hidden);
  for (const chip of chips) chip.setAttribute("aria-pressed", wanted.chosen.includes(chip));
  const shown = runs.filter((run) => !run.hidden).length;
  document.getElementById("shown").textContent = query ? `${shown} of ${runs.length} rows` : "";
  if (box.value !== query) box.value = query;
  remember("filter", query);
}

function press(chip) {
  const { chosen, names } = parse(box.value);
  const next = chosen.includes(chip) ? chosen.filter((each) => each !== chip) : [...chosen, chip];
  filter([...names, ...next.map((each) => each.value)].join(", "));
}

// Where the clipboard is closed to the page, the command is left selected for the reader to copy.
async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
  if (target.closest("a")) return;
  const heading = target.closest("th[data-key]");
  const run = target.closest("tr.run");
  // Dragging over a row to select its figures is not a request to open it.
  const selecting = !target.closest(".opener") && !getSelection().isCollapsed;
  if (heading) sortBy(heading);
  else if (target.closest(".copy")) copy(target.closest(".copy"));
  else if (chips.includes(target)) press(target);
  else if (run && detailOf(run) && !selecting) toggle(run);
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A browser leaves a focused control where it is if any of it shows, even under the pinned names.
document.addEventListener("focusin", ({ target }) => {
  if (target.matches(".scroll :focus-visible") && !target.closest(".name, .detail")) {
    target.closest("th, td").scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});

// A table that fits needs no frame of its own, and its headings then stick to the window.
const fitting = new ResizeObserver((entries) => {
  for (const frame of entries.map(({ target }) => target.closest(".scroll"))) {
    const fits = frame.querySelector("table").offsetWidth <= frame.offsetWidth;
    requestAnimationFrame(() => frame.classList.toggle("fits", fits));
  }
});
for (const each of all(".scroll, .scroll table")) fitting.observe(each);

const saved = new URLSearchParams(location.search);
for (const table of all("table.sortable")) {
  const [key, order] = (saved.get(table.id) ?? "").split(" ");
  const heading = all("th[data-key]", table).find((each) => each.dataset.key === key);
  if (heading) sort(heading, order === "ascending" ? order : "descending");
}
if (box) {
  box.addEventListener("input", () => filter(box.value));
  filter(saved.get("filter") ?? "");
}
