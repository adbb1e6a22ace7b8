// Sorting, filtering and opening rows. The pages are complete without it.
"use strict";

const runsOf = (body) => [...body.querySelectorAll("tr.run")];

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

function sort(heading) {
  const table = heading.closest("table");
  const reversed = { ascending: "descending", descending: "ascending" };
  const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const [column, sign] = [heading.cellIndex, order === "ascending" ? 1 : -1];
  for (const body of table.querySelectorAll("tbody:not([data-fixed])")) {
    const runs = runsOf(body).sort((a, b) => compare(a.cells[column], b.cells[column], sign));
    body.append(...runs.flatMap((run) => [run, detailOf(run)]).filter(Boolean));
  }
}

function filter(query) {
  const table = document.getElementById("board");
  const terms = query.toLowerCase().split(/\s+/);
  const runs = runsOf(table);
  for (const run of runs) {
    const text = run.dataset.text.toLowerCase();
    run.hidden = !terms.every((term) => text.includes(term));
    showDetail(run);
  }
  for (const body of table.tBodies) body.hidden = runsOf(body).every((run) => run.hidden);
  const shown = runs.filter((run) => !run.hidden).length;
  document.getElementById("shown").textContent = query ? `${shown} of ${runs.length} runs` : "";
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
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sortable thead th");
  const run = target.closest("tr.run");
  // Dragging over a row to select its figures is not a request to open it.
  const selecting = !target.closest(".opener") && !getSelection().isCollapsed;
  if (heading) sort(heading);
  else if (target.closest(".copy")) copy(target.closest(".copy"));
  else if (run && detailOf(run) && !selecting) toggle(run);
  if (!target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
});

document.getElementById("filter")?.addEventListener("input", ({ target }) => filter(target.value));
