"use strict";
// Every string of the report enters the page as a text node, never as markup.

const byId = (id) => document.getElementById(id);
const placeOf = (step) => step.file + ":" + step.line;
const findings = (report.Groups ?? []).flat();
let moveStep = () => {};

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children.flat(2)) node.append(child);
  return node;
}

function button(className, onclick, ...children) {
  return Object.assign(element("button", className, ...children), { onclick });
}

function markCurrent(nodes, current) {
  for (const node of nodes) node.setAttribute("aria-current", node === current);
}

function definitions(pairs) {
  return element("dl", "", pairs.map(([term, text]) => [element("dt", "", term), element("dd", "", text)]));
}

function listing(step, reach, note) {
  const lines = report.Sources[step.file] ?? {};
  const rows = [];
  for (let n = step.line - reach; n - reach <= step.line; n++) {
    if (!(n in lines)) continue;
    const here = n === step.line;
    rows.push(element("div", here ? "here" : "", element("span", "faint", n), lines[n], here ? element("b", "", step.Text) : ""));
  }
  const caption = element("figcaption", "", step.file ? placeOf(step) + " " : "", element("span", "faint", note));
  return element("figure", "", caption, element("pre", "", rows.length ? rows : element("b", "", step.Text)));
}

function lastValues(steps) {
  const values = new Map(steps.filter((s) => s.Variable && s.Value).map((s) => [s.Variable, s.Value]));
  return element("figure", "values", element("figcaption", "", "Last values seen"), definitions([...values]));
}

function timeline(finding) {
  const steps = finding.Steps;
  const stage = element("div", "stage");
  const counter = element("span", "faint");
  const previous = button("", () => moveStep(-1), "\u2190 Previous");
  const next = button("", () => moveStep(1), "Next \u2192");
  // A long timeline spells out only the finding's accesses and the current step.
  const plain = steps.length > 8 ? "step brief" : "step";
  const chips = steps.map((step, i) => Object.assign(step.Access
    ? button("step access", () => show(i), step.Text + " (" + step.Access + ")")
    : button(plain, () => show(i), element("span", "", step.Text)), { title: step.Text }));
  let current = 0;
  function show(index) {
    current = Math.max(0, Math.min(index, steps.length - 1));
    markCurrent(chips, chips[current]);
    chips[current].scrollIntoView({ block: "nearest", inline: "center" });
    previous.disabled = current === 0;
    next.disabled = current === steps.length - 1;
    counter.textContent = "Step " + (current + 1) + " of " + steps.length;
    const step = steps[current];
    stage.replaceChildren(listing(step, 6, "in " + finding.Lanes[step.Lane] + ": " + step.Text), lastValues(steps.slice(0, current + 1)));
  }
  moveStep = (by) => show(current + by);
  const lanes = finding.Lanes.map((context, lane) => element("tr", "", element("th", "", context),
    steps.map((step, i) => step.Lane === lane ? element("td", "runs", chips[i]) : element("td", "")), element("td", "")));
  byId("detail").append(element("h3", "", "Interleaving"), element("div", "controls", previous, next, counter),
    element("div", "timeline", element("table", "", lanes)), stage);
  show(steps.findIndex((step) => step.Access));
}

function showFinding(finding) {
  markCurrent(document.querySelectorAll(".entry"), finding.entry);
  const detail = byId("detail");
  const verdict = finding.Verdict === finding.Level ? "" : element("small", "", " " + finding.Verdict);
  detail.className = finding.Level;
  detail.replaceChildren(
    element("h2", "", element("span", "level", finding.Level), finding.Title, verdict),
    element("div", "", finding.Reason),
    definitions((finding.Remarks ?? []).map((remark) => [remark.Label, remark.Text])));
  moveStep = () => {};
  if (finding.Steps) timeline(finding);
  if (finding.Accesses) {
    detail.append(element("h3", "", "Accesses"), ...finding.Accesses.map((a) => listing(a, 1, "(" + a.Access + ")")));
  }
  detail.scrollTop = 0;
}

function filterList() {
  const words = byId("search").value.toLowerCase().split(" ");
  const passes = (f) => ["", f.Level].includes(byId("level").value) && ["", f.Kind].includes(byId("kind").value) &&
    words.every((word) => f.words.includes(word));
  const groups = (report.Groups ?? []).map((group) => group.filter(passes)).filter((group) => group.length);
  const sections = groups.map((group) => element("section", "", group.map((f) => f.entry)));
  byId("list").replaceChildren(element("div", "", sections));
  if (groups.length) {
    showFinding(groups[0][0]);
  } else {
    byId("detail").replaceChildren(element("p", "faint", findings.length ? "No finding matches the filter." : "There is no finding to list."));
  }
}

function buildList() {
  for (const f of findings) {
    const accesses = f.Accesses ?? [];
    const places = accesses.map((a, i) => i && a.file === accesses[i - 1].file ? a.line : placeOf(a));
    f.words = [f.Title, f.Verdict, f.Reason, ...accesses.map((a) => placeOf(a) + " " + a.Text)].join(" ").toLowerCase();
    f.entry = button("entry " + f.Level, () => showFinding(f), element("span", "level", f.Level), f.Title, element("small", "", places.join(", ")));
  }
  for (const [id, field] of [["level", "Level"], ["kind", "Kind"]]) {
    for (const value of new Set(findings.map((f) => f[field]))) byId(id).append(new Option(value));
  }
  for (const id of ["search", "level", "kind"]) byId(id).oninput = filterList;
  filterList();
}

function useCell(use) {
  if (!use) return element("td", "");
  const ops = [use.reads && "reads", use.writes && "writes"].filter(Boolean).join(", ");
  return element("td", "", element("span", use.writes ? "writes" : "", ops), (use.protection ?? []).map((text) => element("small", "", text)));
}

function buildSharing() {
  const uses = report.Sharing ?? [];
  const contexts = [...new Set([...report.Contexts ?? [], ...uses.map((use) => use.context)])];
  const rows = [...Map.groupBy(uses, (use) => use.variable)].map(([variable, own]) =>
    element("tr", "", element("th", "", variable), contexts.map((c) => useCell(own.find((use) => use.context === c)))));
  const head = element("tr", "", ["Variable", ...contexts].map((name) => element("th", "", name)));
  byId("sharing").append(rows.length ? element("table", "", head, rows) : element("p", "faint", "The contexts share no variable."));
}

function showView(tab) {
  markCurrent(document.querySelectorAll("nav button"), tab);
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== tab.dataset.view;
}

for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => showView(tab);
document.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.target.matches("input, select")) moveStep(by);
};
showView(document.querySelector("nav button"));
buildList();
buildSharing();
