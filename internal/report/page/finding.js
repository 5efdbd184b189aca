"use strict";
// Draws one finding. Every string of the report enters the page as a text node, never as markup.

const longTrace = 14; // steps, beyond which those that only move data are folded

const plural = (n, noun) => n + " " + noun + (n === 1 ? "" : "s");
const baseName = (path) => path.split(/[\\/]/).pop();
const placeOf = (step) => step.File ? baseName(step.File) + ":" + step.Line : "";
const sourceOf = (step) => report.Sources[step.File]?.[step.Line]?.trim() ?? "";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(3)) if (child) node.append(child);
  return node;
}

const button = (onclick, text) => Object.assign(element("button", "", text), { onclick });
const definitions = (pairs) => element("dl", "", pairs.map(([term, text]) => [element("dt", "", term), element("dd", "", text)]));

function places(steps) {
  return element("div", "places", steps.map((step) => [
    Object.assign(element("span", "faint", placeOf(step)), { title: step.File ?? "" }),
    element("span", "", element("code", "", sourceOf(step)), step.Text && element("b", "", step.Numbers + " " + step.Text))]));
}

function listing(step) {
  const lines = report.Sources[step.File] ?? {};
  const rows = [];
  for (let n = step.Line - 6; n <= step.Line + 6; n++) {
    if (n in lines) rows.push(element("div", n === step.Line ? "here" : "", element("span", "faint", String(n)), lines[n]));
  }
  return rows.length && element("figure", "source", element("figcaption", "", step.File), element("pre", "", rows));
}

// What a gap leaves out may have changed anything, so the values start afresh after it.
function lastValues(steps) {
  const values = new Map(steps.slice(steps.findLastIndex((s) => s.Gap) + 1).filter((s) => s.Value).map((s) => [s.Variable, s.Value]));
  return values.size && element("p", "values", "Last seen: ", [...values].map(([name, value]) => element("code", "", name + " = " + value)));
}

// Time runs downwards, so that the order of the page is that of the execution.
function trace(finding) {
  const steps = finding.Steps;
  const stage = element("div", "stage");
  const counter = element("span", "faint");
  let current = -1;
  const rows = steps.map((step, i) => {
    const cell = element("span", "cell", element("small", "context", step.Context + ": "), step.Text + " " + (step.Numbers ?? ""),
      step.Aside && element("small", "aside", step.Aside));
    cell.style.setProperty("--lane", finding.Lanes.indexOf(step.Context) + 2);
    const row = element("div", "step" + (step.Numbers ? " access" : step.Key ? "" : " minor"), element("span", "faint", placeOf(step)), cell);
    return Object.assign(row, { onclick: () => show(i) });
  });
  const table = element("div", "steps", element("div", "lanes", element("span"), finding.Lanes.map((name) => element("b", "", name))), rows);
  table.style.setProperty("--lanes", finding.Lanes.length);
  const minor = steps.filter((step) => !step.Key).length;
  const unfold = button(() => fold(false), "Show " + plural(minor, "more step"));
  function fold(folded) {
    table.classList.toggle("folded", folded);
    unfold.hidden = !folded;
  }
  function show(index) {
    rows[current]?.removeAttribute("aria-current");
    current = Math.max(0, Math.min(index, steps.length - 1));
    rows[current].setAttribute("aria-current", "step");
    counter.textContent = "Step " + (current + 1) + " of " + steps.length;
    stage.replaceChildren(element("div", "", listing(steps[current]), lastValues(steps.slice(0, current + 1))));
  }
  function move(by) {
    show(current + by);
    rows[current].scrollIntoView({ block: "nearest" });
  }
  fold(steps.length > longTrace && minor > 0);
  show(steps.findIndex((step) => step.Numbers));
  counter.role = "status";
  const controls = element("div", "controls", button(() => move(-1), "\u2190 Previous"), button(() => move(1), "Next \u2192"), counter, unfold);
  return Object.assign(element("div", "trace", controls, table, stage), { move });
}

function diff(lines) {
  const classOf = (line) => /^(\+\+\+|---|@@) /.test(line) ? "faint" : { "+": "added", "-": "removed" }[line[0]];
  return element("figure", "diff", element("pre", "", lines.map((line) => element("div", classOf(line), line))));
}

function drawFinding(finding) {
  const part = (title, data, draw) => data && [element("h4", "", title), draw(data)];
  return element("article", finding.Level,
    definitions([[finding.Verdict, finding.Reason], ...(finding.Remarks ?? []).map((remark) => [remark.Label, remark.Text])]),
    part("Accesses", finding.Accesses, places), part("Interleaving", finding.Steps && finding, trace),
    part("Fix", finding.Diff, diff), part("Also at", finding.Also, places));
}
