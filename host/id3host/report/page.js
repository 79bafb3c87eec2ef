"use strict";
const section = document.getElementById("tree");
const view = section.querySelector(".scroll");
const svg = view.querySelector("svg");
const full = { width: svg.width.baseVal.value, height: svg.height.baseVal.value };
const GAP = 40; // the most that is left of a band which folding has emptied

// Each drawn node, a parent before its children, with the line and the words that lead to it.
const nodes = new Map();
for (const card of svg.querySelectorAll(".node")) {
  const index = Number(card.dataset.node);
  const parent = nodes.get(Number(card.dataset.parent));
  const [line, words] = [".line", ".branch"].map((kind) => svg.querySelector(`${kind}[data-node="${index}"]`));
  const node = { card, line, words, parent, depth: parent ? parent.depth + 1 : 0, path: line?.getAttribute("d") };
  nodes.set(index, node);
  if (parent) parent.inner = true;
}

// Where everything lay as it was drawn.
const places = new Map();
for (const part of svg.querySelectorAll(".node, .branch, .line, .legend, .caption")) {
  const { x, y, width, height } = part.getBBox();
  const { e, f } = svg.getCTM().inverse().multiply(part.getCTM());
  places.set(part, { x: x + e, y: y + f, width, height, origin: [e, f] });
}

// Return a function that moves a coordinate so that the bands which no span covers are narrow.
function squeezer(spans, gap) {
  const bands = [];
  let end = 0;
  for (const [start, length] of spans.sort((a, b) => a[0] - b[0])) {
    if (start - end > gap) bands.push([end + gap / 2, start - gap / 2]);
    end = Math.max(end, start + length);
  }
  const move = (at) => bands.reduce((to, [from, until]) => to - Math.max(0, Math.min(at, until) - from), at);
  return [move, move(end) + 16];
}

let size = full;
let scale = null; // null fits the page's width

function draw() {
  let folds = false;
  for (const node of nodes.values()) {
    node.hidden = Boolean(node.parent?.hidden || node.parent?.folded);
    folds ||= node.hidden;
    for (const part of [node.card, node.line, node.words]) part?.classList.toggle("hidden", node.hidden);
    if (node.inner) node.card.setAttribute("aria-expanded", !node.folded);
  }
  const shown = [...places].filter(([part]) => !part.matches(".hidden, .line")).map(([, place]) => place);
  const [moveX, width] = squeezer(shown.map((at) => [at.x, at.width]), folds ? GAP : Infinity);
  const [moveY, height] = squeezer(shown.map((at) => [at.y, at.height]), folds ? GAP : Infinity);
  for (const [part, { x, y }] of places) {
    if (!part.matches(".line")) part.style.translate = `${moveX(x) - x}px ${moveY(y) - y}px`;
  }
  for (const { line, path } of nodes.values()) {
    if (!line) continue;
    const [left, top] = places.get(line).origin;
    const across = (x) => moveX(Number(x) + left) - left;
    const down = (y) => moveY(Number(y) + top) - top;
    const moved = path
      .replace(/M(\S+) ([\d.-]+)/, (_, x, y) => `M${across(x)} ${down(y)}`)
      .replace(/([HV])([\d.-]+)/g, (_, way, to) => way + (way === "H" ? across(to) : down(to)));
    line.setAttribute("d", moved);
  }
  size = folds ? { width, height } : full;
  svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  svg.setAttribute("width", size.width);
  svg.setAttribute("height", size.height);
  resize();
}

function resize() {
  svg.style.width = `${size.width * (scale ?? 1)}px`;
  svg.style.maxWidth = scale ? "none" : "";
}

// Zoom about the middle of the view.
function zoom(factor) {
  const before = svg.getBoundingClientRect().width / size.width;
  const [x, y] = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2];
  scale = Math.min(4, Math.max(0.05, before * factor));
  resize();
  view.scrollTo((x * scale) / before - view.clientWidth / 2, (y * scale) / before - view.clientHeight / 2);
}

function showLevels(count) {
  for (const node of nodes.values()) node.folded = node.inner && node.depth >= count;
  draw();
}

const levels = document.getElementById("levels");
levels.max = levels.value = Math.max(1, ...[...nodes.values()].map((node) => node.depth));
levels.oninput = () => showLevels(Number(levels.value));
document.getElementById("zoom-in").onclick = () => zoom(1.4);
document.getElementById("zoom-out").onclick = () => zoom(1 / 1.4);
document.getElementById("fit").onclick = () => ((scale = null), resize());
for (const node of nodes.values()) {
  if (!node.inner) continue;
  node.card.setAttribute("role", "button");
  node.card.setAttribute("tabindex", 0);
  node.card.onclick = () => ((node.folded = !node.folded), draw());
  node.card.onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), node.card.onclick());
}
section.classList.add("live");
draw();

// Following a row. routes.py describes the model's tables.
const form = document.getElementById("follow");
const model = form && JSON.parse(form.dataset.model);
const inputs = new Map([...(form?.querySelectorAll("[data-column]") ?? [])].map((at) => [Number(at.dataset.column), at]));

function step(index) {
  const [, , column, missing, edges, targets] = model.nodes[index];
  const input = inputs.get(column);
  if (!input) return index;
  if (input.options) return input.selectedIndex > 0 ? targets[input.selectedIndex - 1] : missing;
  if (input.value === "") return missing;
  const value = Math.max(-1e300, Math.min(Math.fround(input.valueAsNumber), 1e300));
  return targets[edges.filter((edge) => value > edge).length];
}

function follow() {
  const passed = new Set();
  const totals = model.starts?.slice();
  for (let index of model.roots) {
    while (!passed.has(index)) {
      passed.add(index);
      index = step(index);
    }
    if (totals) totals[model.nodes[index][0]] += model.nodes[index][1];
  }
  for (const [index, node] of nodes) {
    for (const part of [node.card, node.line, node.words]) part?.classList.toggle("passed", passed.has(index));
    if (passed.has(index)) node.folded = false;
  }
  section.classList.add("following");
  draw();
  const stop = [...passed].filter((index) => nodes.has(index)).at(model.roots.length > 1 ? 0 : -1);
  const last = nodes.get(stop).card.getBoundingClientRect();
  const frame = view.getBoundingClientRect();
  view.scrollBy(last.x - frame.x - (frame.width - last.width) / 2, last.y - frame.y - frame.height / 2);
  const taken = model.roots.length > 1 ? [] : [...passed].map((index) => nodes.get(index)).filter((node) => node?.parent);
  const said = (part, kind) => part.querySelector(kind).textContent;
  form.elements.reasons.value = taken.map((node) => `${said(node.parent.card, "text")} ${said(node.words, "title")}`).join(" → ");
  const [exponent, unit, base] = model.number ?? [];
  const answer = model.number ? Number(`${base + unit * totals[0]}e${exponent}`) : totals && model.labels[totals.indexOf(Math.max(...totals))];
  form.elements.answer.value = answer ?? "see the path";
}

// Fill the inputs from a line of a file, with its cells in the model's order.
function paste(line) {
  const separator = [..."\t;,"].find((mark) => line.includes(mark)) ?? " ";
  const cell = new RegExp(`(?:^|${separator})(?: *"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  const cells = [...` ${line}`.matchAll(cell)].map((found) => (found[1]?.replaceAll('""', '"') ?? found[2]).trim());
  for (const [column, input] of inputs) {
    const text = ["?", undefined].includes(cells[column]) ? "" : cells[column];
    if (!input.options) {
      input.value = text.replace(",", ".");
      continue;
    }
    const names = [...input.options].slice(1, -1).map((option) => option.value);
    const found = names.includes(text) ? names.indexOf(text) : names.findIndex((name) => name.toLowerCase() === text.toLowerCase());
    input.selectedIndex = text ? (found < 0 ? names.length : found) + 1 : 0;
  }
}

if (form) {
  form.oninput = (event) => (event.target.name === "line" && paste(event.target.value), follow());
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = () => section.classList.remove("following");
}
