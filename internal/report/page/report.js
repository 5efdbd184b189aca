"use strict";
// The address holds the view, the filters and the chosen finding, and render makes the page agree with it.

const byId = (id) => document.getElementById(id);
const causes = report.Causes ?? [];
const filters = ["q", "level", "kind"];
const levels = ["error", "warning", "unknown", "note", "suppressed", "bounded", "refuted"];
const rootOf = (variable) => variable.split(/[.[]| at /)[0];
const state = () => new URLSearchParams(location.hash.slice(1));
let listed = null; // the filters that the list was built for
let entries = [];

function address(changes, from = state()) {
  for (const [key, value] of Object.entries(changes)) value ? from.set(key, value) : from.delete(key);
  return "#" + from;
}

const link = (href, ...children) => Object.assign(element("a", "", ...children), { href });

// A word that is a whole name somewhere in the report matches only that name, and any other matches anywhere.
const names = new Set();
for (const f of causes.flat()) {
  const variables = (f.Variables ?? []).flatMap((v) => [v, rootOf(v)]);
  const places = [...f.Accesses ?? [], ...f.Also ?? []].flatMap((a) => [a.File, baseName(a.File ?? ""), placeOf(a), a.Context]);
  f.names = [f.Level, f.Verdict, f.Kind, ...variables, ...places].filter(Boolean).map((name) => name.toLowerCase());
  for (const name of f.names) names.add(name);
}
for (const name of [...levels, ...(report.Sharing ?? []).map((use) => rootOf(use.variable).toLowerCase())]) names.add(name);

function matching({ q, level, kind }) {
  const text = (q ?? "").trim().toLowerCase();
  const words = names.has(text) ? [text] : text.split(/\s+/);
  const has = (f, word) => names.has(word) ? f.names.includes(word) : [...f.names, f.Title, f.Reason].join(" ").toLowerCase().includes(word);
  const passes = (f) => (!level || f.Level === level) && (!kind || f.Kind === kind) && words.every((word) => has(f, word));
  return causes.map((cause) => cause.filter(passes)).filter((cause) => cause.length);
}

function headline(f) {
  return [element("span", "level", f.Level), f.Title + " ", element("span", "faint", (f.Accesses ?? []).map(placeOf).filter((p, i, all) => p !== all[i - 1]).join(", "))];
}

// An entry draws its finding only when it is opened.
function entry(members) {
  const leader = members[0];
  const tags = [leader.Verdict !== leader.Level && leader.Verdict, leader.Vendor && "vendor code", members.length > 1 && members.length + " findings"];
  const summary = element("summary", "", headline(leader), tags.map((tag) => tag && element("small", "tag", tag)),
    element("span", "gist", leader.Harm || leader.Reason));
  const node = Object.assign(element("details", "cause " + leader.Level, summary), { members });
  node.choose = (finding) => {
    if (node.chosen !== finding) {
      const others = members.length > 1 && element("details", "members", element("summary", "", "All " + members.length + " findings of this cause"),
        element("ul", "", members.map((f) => element("li", f.Level, link(address({ finding: f.ID }), headline(f))))));
      const title = finding !== leader && element("h3", finding.Level, headline(finding));
      node.replaceChildren(summary, element("div", "", title, drawFinding(finding), others));
      node.chosen = finding;
    }
    node.open = true;
  };
  summary.onclick = (event) => {
    event.preventDefault();
    if (node.open) node.open = false; else node.choose(node.chosen ?? leader);
    if (node.open || state().get("finding") === node.chosen.ID) history.pushState(null, "", address({ finding: node.open && node.chosen.ID }));
  };
  return node;
}

// Like the last line of a report, a heading counts causes for what happens, and else findings.
function heading(level, own) {
  const isCause = ["error", "warning", "note"].includes(level);
  return element("h2", "", isCause ? plural(own.length, level) : own.flatMap((node) => node.members).length + " " + level);
}

function buildList(chosen) {
  const found = matching(chosen);
  entries = found.map(entry);
  const sections = levels.map((level) => {
    const own = entries.filter((node) => node.members[0].Level === level);
    return own.length && [heading(level, own), own];
  });
  byId("list").replaceChildren(element("div", "", sections, !found.length && causes.length && element("p", "faint", "No finding matches the filter.")));
}

function render() {
  const chosen = Object.fromEntries(state());
  const view = ["sharing", "model"].includes(chosen.view) ? chosen.view : "findings";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
    byId(tab.dataset.view).hidden = tab.dataset.view !== view;
  }
  for (const id of filters) if (byId(id).value !== (chosen[id] ?? "")) byId(id).value = chosen[id] ?? "";
  if (view === "sharing") buildSharing();
  const key = JSON.stringify(filters.map((id) => chosen[id]));
  if (key !== listed) buildList(chosen);
  listed = key;
  for (const node of entries) {
    const finding = node.members.find((f) => f.ID === chosen.finding);
    if (finding) {
      node.choose(finding);
      node.firstChild.focus({ preventScroll: true });
      node.scrollIntoView();
    } else if (entries.length === 1) {
      node.choose(node.members[0]);
    } else {
      node.open = false;
    }
  }
}

function buildSharing() {
  if (byId("sharing").children.length > 1) return;
  const counts = new Map();
  for (const cause of causes) {
    for (const root of new Set(cause.flatMap((f) => f.Variables ?? []).map(rootOf))) counts.set(root, [...counts.get(root) ?? [], cause[0].Level]);
  }
  const users = (uses) => element("td", "", uses.map((use) => element("div", "", use.context + " ",
    element("small", "", [use.writes && use.reads && "also reads", ...use.protection ?? []].filter(Boolean).join("; ")))));
  const rows = [...Map.groupBy(report.Sharing ?? [], (use) => use.variable)].map(([variable, uses]) => {
    const found = counts.get(rootOf(variable)) ?? [];
    const tally = levels.map((level) => [level, found.filter((l) => l === level).length]).filter(([, n]) => n);
    return element("tr", "", element("th", "", found.length ? link(address({ q: rootOf(variable) }, new URLSearchParams()), variable) : variable),
      element("td", "", tally.map(([level, n]) => element("div", level, element("span", "level", n + " " + level)))),
      users(uses.filter((use) => use.writes)), users(uses.filter((use) => !use.writes)));
  });
  const head = element("thead", "", element("tr", "", ["Variable", "Causes", "Written by", "Only read by"].map((name) => element("th", "", name))));
  byId("sharing").append(rows.length ? element("table", "", head, element("tbody", "", rows)) : element("p", "faint", "The contexts share no variable."));
}

for (const [id, field] of [["level", "Level"], ["kind", "Kind"]]) {
  for (const value of new Set(causes.flat().map((f) => f[field]))) byId(id).append(new Option(value));
}
for (const id of filters) {
  byId(id).oninput = () => {
    history.replaceState(null, "", address({ [id]: byId(id).value, finding: "" }));
    render();
  };
}
document.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.metaKey || event.target.matches("input, select")) return;
  (event.target.closest(".cause[open]") ?? document.querySelector(".cause[open]"))?.querySelector(".trace")?.move(by);
};
window.onbeforeprint = () => {
  buildSharing();
  for (const node of entries) node.choose(node.chosen ?? node.members[0]);
  for (const node of document.querySelectorAll("details")) node.open = true;
};
window.onhashchange = window.onafterprint = render;
history.scrollRestoration = "manual";
document.querySelector("search").hidden = !causes.length;
render();
