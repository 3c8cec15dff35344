"use strict";
// Position n is the state after n steps. timelines.py describes the fluents and the goal.
const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const ROW = 26;
const MOST_CHIPS = 80;
const last = data.failed ?? data.steps.length;
let position = 0;
let fluents = data.fluents;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// The index of a fluent's last change up to a position, or -1.
function changeAt(fluent, at) {
  let low = 0, high = fluent.times.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fluent.times[middle] <= at) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// The fluent as the state at a position lists it, or null.
function textAt(fluent, at) {
  const change = changeAt(fluent, at);
  if (change < 0) return null;
  if (fluent.values) return `(= ${fluent.name} ${fluent.values[change]})`;
  return change % 2 ? null : fluent.name;
}

// Only the rows in view exist, so that a list of thousands costs no more than a short one.
class List {
  constructor(box, count, make, update) {
    Object.assign(this, { box, make, update });
    box.addEventListener("scroll", () => this.draw());
    window.addEventListener("resize", () => this.draw());
    this.reset(count);
  }

  reset(count) {
    this.count = count;
    this.rows = new Map();
    const spacer = element("div", "");
    spacer.style.height = `${count * ROW}px`;
    this.box.replaceChildren(spacer);
  }

  draw() {
    const first = Math.floor(this.box.scrollTop / ROW);
    const end = Math.min(this.count, first + Math.ceil(this.box.clientHeight / ROW) + 1);
    for (const [index, row] of this.rows) {
      if (index < first || index >= end) {
        row.remove();
        this.rows.delete(index);
      }
    }
    for (let index = first; index < end; index++) {
      if (!this.rows.has(index)) {
        const row = this.make(index);
        row.style.top = `${index * ROW}px`;
        this.rows.set(index, this.box.appendChild(row));
      }
      this.update(this.rows.get(index), index);
    }
  }

  reveal(index) {
    const { scrollTop, clientHeight } = this.box;
    this.box.scrollTop = Math.max(Math.min(scrollTop, (index - 2) * ROW), (index + 3) * ROW - clientHeight);
    this.draw();
  }
}

const stepName = (at) => (at ? data.steps[at - 1] : "initial state");

function stepRow(index) {
  const row = element("div", "row", element("span", "number", index || ""), element("span", "", stepName(index)));
  row.title = stepName(index);
  row.classList.toggle("failed", index === data.failed);
  row.classList.toggle("unreached", index > last);
  row.onclick = () => go(index);
  return row;
}

// Bars where an atom holds, or as high as a number is. The picture is one unit wide a state.
function timeline(fluent) {
  const numbers = fluent.numbers ?? fluent.times.map((_, change) => 1 - (change % 2));
  const low = numbers.reduce((a, b) => Math.min(a, b), 0);
  const high = numbers.reduce((a, b) => Math.max(a, b), low);
  const bars = fluent.times.map((time, change) => {
    const height = (numbers[change] - low) / (high - low || 1);
    return height ? `M${time} 1V${1 - height}H${fluent.times[change + 1] ?? last + 1}V1Z` : "";
  });
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${last + 1} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", bars.join(""));
  svg.append(path);
  return svg;
}

function fluentRow(index) {
  const track = element("div", "track", timeline(fluents[index]));
  track.onclick = (event) => {
    const { left, width } = track.getBoundingClientRect();
    go(Math.floor(((event.clientX - left) / width) * (last + 1)));
  };
  const row = element("div", fluents[index].values ? "row numeric" : "row", element("span", "name"), track);
  row.title = fluents[index].name;
  return row;
}

function updateFluentRow(row, index) {
  const now = textAt(fluents[index], position);
  const changed = position > 0 && now !== textAt(fluents[index], position - 1);
  row.firstChild.textContent = now ?? fluents[index].name;
  row.classList.toggle("holds", now !== null);
  row.classList.toggle("added", changed && now !== null);
  row.classList.toggle("deleted", changed && now === null);
}

const steps = new List($("#steps"), data.steps.length + 1, stepRow, (row, index) =>
  row.classList.toggle("current", index === position));
const timelines = new List($("#timelines"), fluents.length, fluentRow, updateFluentRow);

function showChips(box, items, chip = (text) => element("li", "", text)) {
  const chips = items.slice(0, MOST_CHIPS).map((item) => chip(item));
  if (items.length > MOST_CHIPS) chips.push(element("li", "more", `and ${items.length - MOST_CHIPS} more`));
  box.querySelector("ul").replaceChildren(...chips);
}

function showChanges() {
  const adds = [], deletes = [], keeps = [];
  for (const fluent of fluents) {
    const now = textAt(fluent, position);
    const before = position ? textAt(fluent, position - 1) : now;
    if (now !== null) (now === before ? keeps : adds).push(now);
    if (before !== null && before !== now) deletes.push(before);
  }
  showChips($("#adds"), adds);
  showChips($("#deletes"), deletes);
  showChips($("#keeps"), keeps);
  const unchanged = position === 0 || position === data.failed;
  $("#panels").classList.toggle("start", unchanged);
  $("#keeps h3").textContent = unchanged ? "Holds" : "Leaves alone";
}

// A link is [source, target, fact]. The start is 0, and the goal is one past the last step.
function showLinks() {
  const name = (at) => (at === 0 ? "the start" : at > data.steps.length ? "the goal" : `step ${at}`);
  for (const [box, own, word] of [["#needs", 1, "from"], ["#provides", 0, "for"]]) {
    showChips($(box), data.links.filter((link) => link[own] === position), (link) => {
      const button = element("button", "", `${link[2]} ${word} ${name(link[1 - own])}`);
      button.onclick = () => go(link[1 - own]);
      return element("li", "", button);
    });
  }
}

function showGoal() {
  const met = (part) => textAt(part, position) !== null;
  const open = data.goal.filter((part) => !met(part));
  // When not all fit, those still to be reached matter most.
  const parts = data.goal.length > MOST_CHIPS ? [...open, ...data.goal.filter(met)] : data.goal;
  showChips($("#goal"), parts, (part) => element("li", met(part) ? "met" : "", part.name));
  $("#goal h3").textContent = `Goal ${data.goal.length - open.length}/${data.goal.length}`;
}

function go(to) {
  position = Math.max(0, Math.min(last, to));
  $("#position").value = position;
  $("#action").textContent = stepName(position);
  $("#counter").textContent = `step ${position} of ${data.steps.length}${position === data.failed ? " fails" : ""}`;
  $("#timelines").style.setProperty("--cursor", `${(100 * position) / (last + 1)}%`);
  showChanges();
  if ($("#links")) showLinks();
  showGoal();
  steps.reveal(position);
  timelines.draw();
  if ($("#graph")) showSearch(0);
}

// The graph shows the first `count` states that the search tested, or with none, the plan's state.
let replay = null;
function showSearch(count) {
  const visits = data.visits.slice(0, count);
  const tested = new Set(visits.map((visit) => visit.state));
  const visit = visits.at(-1);
  for (const node of document.querySelectorAll("#graph .node")) {
    const state = stateOf(node);
    node.classList.toggle("current", !visit && state === data.path[position - (position === data.failed)]);
    node.classList.toggle("tested", tested.has(state));
    node.classList.toggle("testing", state === visit?.state);
  }
  $("#graph").classList.toggle("replaying", count > 0);
  const focus = $("#graph .testing, #graph .current")?.getBoundingClientRect();
  const view = $("#graph").getBoundingClientRect();
  if (focus) $("#graph").scrollBy(focus.x - view.x + (focus.width - view.width) / 2, focus.y - view.y + (focus.height - view.height) / 2);
  if (!$("#visit")) return;
  $("#visit").value = count;
  $("#tested").textContent = visit ? `test ${count} of ${data.visits.length}: ${visit.figures}` : "";
  if (count === 0 || count === data.visits.length) setReplaying(false);
}

const stateOf = (node) => Number(node.id.split("-")[1]);

function setReplaying(on) {
  clearInterval(replay);
  replay = on ? setInterval(() => showSearch($("#visit").valueAsNumber + 1), 450) : null;
  $("#replay").textContent = on ? "Pause" : "Replay the search";
}

if ($("#graph")) {
  $("#zoom").onclick = () => {
    $("#zoom").ariaPressed = $("#graph").classList.toggle("zoomed");
    showSearch($("#visit")?.valueAsNumber ?? 0);
  };
  for (const node of document.querySelectorAll("#graph .node.plan")) {
    node.onclick = () => go(data.path.indexOf(stateOf(node)));
  }
  // A picture that would shrink past reading starts at its full size.
  if ($("#graph svg").getScreenCTM().a < 0.4) $("#zoom").click();
}
if ($("#visit")) {
  $("#visit").oninput = () => showSearch($("#visit").valueAsNumber);
  $("#replay").onclick = () => {
    setReplaying(replay === null);
    if (replay !== null) showSearch(($("#visit").valueAsNumber % data.visits.length) + 1);
  };
}

$("#previous").onclick = () => go(position - 1);
$("#next").onclick = () => go(position + 1);
$("#position").oninput = () => go($("#position").valueAsNumber);
$("#filter").oninput = () => {
  const wanted = $("#filter").value.trim().toLowerCase();
  fluents = data.fluents.filter((fluent) => fluent.name.includes(wanted));
  timelines.reset(fluents.length);
  go(position);
};
document.addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: last };
  const taken = event.target.matches("#filter, #visit") || event.altKey || event.ctrlKey || event.metaKey;
  if (taken || !(event.key in moves)) return;
  event.preventDefault();
  go(moves[event.key]);
});

const longest = data.fluents.reduce((most, fluent) => Math.max(most, fluent.name.length + (fluent.values ? 10 : 0)), 0);
$("#timelines").style.setProperty("--names", `${longest + 3}ch`);
$("#timelines").style.setProperty("--span", `${100 / (last + 1)}%`);
$("#steps").style.setProperty("--digits", `${String(data.steps.length).length}ch`);
$("#position").max = last;
go(data.opening);
