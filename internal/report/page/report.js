"use strict";

// A link to a check opens it.
function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("hashchange", openTarget);
for (const link of document.querySelectorAll(".first a")) {
  link.addEventListener("click", () => { document.getElementById(link.hash.slice(1)).open = true; });
}
openTarget();

// Crawled text reaches the table through textContent only.
const rowsPerPage = 25;
const [table, search, filter, matches, previous, next] =
  ["table", "search", "filter", "matches", "previous", "next"].map((id) => document.getElementById(id));
const kinds = [...filter.querySelectorAll("[data-kind]")].map((option) => option.textContent);
const checks = [...filter.querySelectorAll("[data-check]")];
const view = { all: [], shown: [], first: 0, sortedBy: null, descending: false };

async function unpack(base64) {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Many pages fail the same checks, so each set of bits is decoded once.
const failedByBits = new Map();
function failedChecks(bits) {
  if (!failedByBits.has(bits)) {
    const mask = BigInt("0x" + bits);
    failedByBits.set(bits, checks.filter((_, i) => (mask >> BigInt(i)) & 1n));
  }
  return failedByBits.get(bits);
}

function parseRow(line) {
  const [url, title, status, kind, depth, inlinks, words, ms, bits] = line.split("\t");
  const failed = failedChecks(bits);
  return { url, title, status: +status, kind: +kind, depth: +depth, inlinks: +inlinks, words: +words, ms: +ms, failed, faults: failed.length };
}

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

function drawRow(row) {
  const origin = table.dataset.origin;
  const link = element("a", "url", row.url.startsWith(origin + "/") ? row.url.slice(origin.length) : row.url);
  link.rel = "noreferrer";
  if (/^https?:/.test(row.url)) link.href = row.url;
  const number = (n) => element("td", "n", n < 0 ? "–" : n.toLocaleString("en"));
  const tone = row.status >= 400 ? "error" : row.status >= 300 ? "notice" : "good";
  const worst = ["error", "warning", "notice"].find((severity) => row.failed.some((check) => check.dataset.severity === severity));
  const faults = element("td", "n", worst ? element("span", "pill " + worst, row.faults) : "–");
  faults.title = row.failed.map((check) => check.textContent).join("\n");
  return element("tr", "",
    element("td", "", link, element("small", "", row.title)),
    element("td", "", row.status ? element("span", "pill " + tone, row.status) : "–"),
    element("td", "", kinds[row.kind]),
    number(row.depth), number(row.inlinks), number(row.words), number(row.ms), faults);
}

function draw() {
  const total = view.shown.length;
  const last = Math.min(view.first + rowsPerPage, total);
  table.tBodies[0].replaceChildren(...view.shown.slice(view.first, last).map(drawRow));
  const [from, to, of] = [view.first + 1, last, total].map((n) => n.toLocaleString("en"));
  matches.textContent = total ? `${from}–${to} of ${of}` : "No page matches";
  previous.disabled = view.first === 0;
  next.disabled = last === total;
}

function select() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [by, index] = filter.value.split(":");
  view.shown = view.all.filter((row) =>
    (by !== "kind" || row.kind === +index) && (by !== "check" || row.failed.includes(checks[index])) &&
    words.every((word) => (row.text ??= (row.url + " " + row.title).toLowerCase()).includes(word)));
  view.first = 0;
  draw();
}

function sortBy(button) {
  const key = button.dataset.sort;
  view.descending = view.sortedBy === key && !view.descending;
  view.sortedBy = key;
  const sign = view.descending ? -1 : 1;
  // Rows without a value go last either way.
  view.all.sort((a, b) => (a[key] < 0) - (b[key] < 0) || sign * ((a[key] > b[key]) - (a[key] < b[key])));
  for (const heading of table.tHead.rows[0].cells) heading.removeAttribute("aria-sort");
  button.parentNode.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
  select();
}

unpack(table.dataset.rows).then((text) => {
  view.all = text.split("\n").slice(0, -1).map(parseRow);
  const found = new Set([...failedByBits.values()].flat());
  for (const check of checks) check.hidden = !found.has(check);
  search.addEventListener("input", select);
  filter.addEventListener("change", select);
  for (const button of table.querySelectorAll("[data-sort]")) button.addEventListener("click", () => sortBy(button));
  for (const [button, step] of [[previous, -rowsPerPage], [next, rowsPerPage]]) {
    button.addEventListener("click", () => { view.first += step; draw(); });
  }
  select();
});
