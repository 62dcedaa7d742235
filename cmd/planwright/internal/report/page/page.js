"use strict";

// Text from queries and catalogs only ever goes in as textContent.
function line(text, className) {
  return Object.assign(document.createElement("div"), { textContent: text, className: className || "" });
}

function wirePlan(article) {
  const operators = article.querySelectorAll(".operator");
  for (const box of article.querySelectorAll(".box")) {
    const operator = operators[box.dataset.operator];
    box.addEventListener("click", () => {
      operator.open = !operator.open;
      if (operator.open) operator.scrollIntoView({ block: "nearest" });
    });
    operator.addEventListener("toggle", () => box.classList.toggle("open", operator.open));
  }
  // A tree that is wider than the window starts at its root.
  const picture = article.querySelector(".plan");
  const root = picture.querySelector(".box").getBoundingClientRect(), frame = picture.getBoundingClientRect();
  picture.scrollLeft = root.left + root.width / 2 - frame.left - frame.width / 2;
}

function wireSteps(steps) {
  const { frames, labels } = JSON.parse(steps.dataset.steps);
  const slider = steps.querySelector("input"), tree = steps.querySelector(".tree");
  const marks = { "+": "added", "-": "removed" };
  const show = () => {
    const frame = frames[slider.value];
    steps.querySelector("output").textContent = `${slider.value} of ${slider.max}`;
    steps.querySelector("h3").textContent = frame.title;
    steps.querySelector(".doc").textContent = frame.doc;
    steps.querySelector(".diff").replaceChildren(...(frame.diff || []).map(text => line(text, marks[text[0]])));
    tree.replaceChildren(...(frame.tree || []).map(([depth, label, made]) => line("  ".repeat(depth) + labels[label], made && "added")));
    const changed = tree.querySelector(".added");
    tree.scrollTop = changed ? changed.offsetTop - tree.clientHeight / 3 : 0;
  };
  slider.addEventListener("input", show);
  show();
}

function wireGraph(graph) {
  for (const table of graph.querySelectorAll(".table")) {
    const light = on => {
      for (const part of graph.querySelectorAll(`[data-tables~="${table.dataset.table}"]`)) part.classList.toggle("lit", on);
    };
    table.addEventListener("pointerenter", () => light(true));
    table.addEventListener("pointerleave", () => light(false));
  }
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article").forEach(wirePlan);
  document.querySelectorAll(".steps").forEach(wireSteps);
  document.querySelectorAll(".graph").forEach(wireGraph);
});
