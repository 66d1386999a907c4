"use strict";

// Text from the specification is inserted only as text nodes, never as HTML.
const names = JSON.parse(document.getElementById("names").textContent);
const source = document.getElementById("source");

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function createInstanceRow(instance, current, previous) {
  const states = instance.states.map((state, index) =>
    createElement("span", (current.possibleStates ?? [current.state]).includes(index) ? "current" : "other", state.name));
  const variables = instance.variables.map((name, index) =>
    createElement("span", current.variables[index] === previous.variables[index] ? "" : "changed", `${name} = ${current.variables[index]}`));
  return createElement("tr", "instance", createElement("th", "", instance.name), createElement("td", "", ...states), createElement("td", "", ...variables));
}

function createQueueRow(name, entries) {
  const cell = createElement("td", "", ...entries.map((entry) => createElement("span", "entry", entry)));
  if (entries.length === 0) cell.append(createElement("span", "empty", "empty"));
  cell.colSpan = 2;
  return createElement("tr", "queue", createElement("th", "", name), cell);
}

// Unlike scrollIntoView, this scrolls only `pane` and not the page.
function scrollPaneTo(pane, target) {
  const margin = 30;
  const outer = pane.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) pane.scrollTop += inner.top - outer.top - outer.height / 2;
}

function highlightSource(frame) {
  for (const element of source.querySelectorAll(".now")) element.classList.remove("now");
  if (!frame.line) return;
  const line = document.getElementById(frame.line);
  for (const element of [line, ...source.querySelectorAll(`[data-at="${frame.mark}"]`)]) element.classList.add("now");
  scrollPaneTo(source, line);
}

function highlightChart(chart, step) {
  for (const group of chart.querySelectorAll("[data-step]")) {
    group.classList.toggle("now", Number(group.dataset.step) === step);
    group.classList.toggle("later", Number(group.dataset.step) > step);
  }
  const band = chart.querySelector(".now .band") ?? chart.querySelector(".band");
  if (band) scrollPaneTo(chart, band);
}

// Lets `chart` shrink to 80% of its width, and moves its column names into a sticky heading.
function fitChart(chart) {
  const width = chart.getAttribute("width");
  chart.style.maxWidth = `${width}px`;
  chart.style.minWidth = `${0.8 * width}px`;
  const heading = chart.cloneNode(false);
  heading.classList.add("heading");
  heading.setAttribute("viewBox", `0 34 ${width} 24`);
  heading.setAttribute("height", 24);
  heading.append(...chart.querySelectorAll(".name"));
  chart.setAttribute("viewBox", `0 58 ${width} ${chart.getAttribute("height") - 58}`);
  chart.setAttribute("height", chart.viewBox.baseVal.height);
  chart.before(heading);
}

class Player {
  // The player that the arrow keys control.
  static active = null;

  constructor(section) {
    this.section = section;
    this.frames = JSON.parse(this.findElement(".frames").textContent);
    this.usedQueues = [...names.queues.keys()].filter((queue) => this.frames.some((frame) => frame.queues[queue].length > 0));
    const last = this.frames.length - 1;
    const slider = this.findElement("input");
    slider.max = last;
    slider.addEventListener("input", () => this.showFrame(Number(slider.value)));
    this.findElement(".first").addEventListener("click", () => this.showFrame(0));
    this.findElement(".back").addEventListener("click", () => this.showFrame(this.index - 1));
    this.findElement(".next").addEventListener("click", () => this.showFrame(this.index + 1));
    this.findElement(".last").addEventListener("click", () => this.showFrame(last));
    this.findElement(".chart").addEventListener("click", (event) => {
      const group = event.target.closest("[data-step]");
      if (group) this.showFrame(this.frames.findIndex((frame) => frame.step >= Number(group.dataset.step)));
    });
    fitChart(this.findElement("svg"));
    this.showFrame(last);
  }

  findElement(selector) {
    return this.section.querySelector(selector);
  }

  showFrame(index) {
    Player.active = this;
    this.index = Math.max(0, Math.min(index, this.frames.length - 1));
    const frame = this.frames[this.index];
    const previous = this.frames[Math.max(this.index - 1, 0)];
    this.findElement("input").value = this.index;
    this.findElement("output").textContent = `Step ${frame.step} of ${this.frames.at(-1).step}: ${frame.text}`;
    this.findElement(".state").replaceChildren(createElement("table", "",
      ...names.instances.map((instance, id) => createInstanceRow(instance, frame.instances[id], previous.instances[id])),
      ...this.usedQueues.map((queue) => createQueueRow(names.queues[queue], frame.queues[queue]))));
    highlightChart(this.findElement(".chart"), frame.step);
    highlightSource(frame);
  }
}

// In reverse order, so that the source pane initially shows the first violation.
for (const frames of [...document.querySelectorAll(".frames")].reverse()) new Player(frames.parentElement);

document.addEventListener("keydown", (event) => {
  const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!offset || !Player.active || event.altKey || event.target.matches("input, #source")) return;
  event.preventDefault();
  Player.active.showFrame(Player.active.index + offset);
});
