// This follows names.js in one inline module, since a page loads nothing.

// Text from queries and catalogs only ever goes in as textContent, or as HTML that the template has escaped.
function element(tag, text, className) {
  return Object.assign(document.createElement(tag), { textContent: text, className: className || "" });
}

// A character that would steer the rest of its line is shown by its number.
const steering = /[\u202A-\u202E\u2066-\u2069]/g;

function isolateNames(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter(text => text.parentNode.localName !== "script")) {
    const parts = text.data.replace(steering, c => `<U+${c.charCodeAt(0).toString(16).toUpperCase()}>`).split(rightToLeftNames);
    if (parts.length === 1 && parts[0] === text.data) continue;
    // An element leaves copied text as it was, but a drawing can hold none.
    const isolate = name => text.parentNode instanceof SVGElement ? `\u2068${name}\u2069` : element("bdi", name);
    text.replaceWith(...parts.map((part, i) => i % 2 ? isolate(part) : part));
  }
}

function reveal(plan, index) {
  const operator = plan.querySelectorAll(".operator")[index];
  if (!operator) return;
  operator.open = true;
  operator.scrollIntoView({ block: "center" });
  operator.firstElementChild.focus({ preventScroll: true });
}

function wirePlan(plan) {
  const operators = plan.querySelectorAll(".operator");
  for (const box of plan.querySelectorAll(".box")) {
    const operator = operators[box.dataset.operator];
    box.addEventListener("click", () => {
      operator.open = !operator.open;
      if (operator.open) operator.scrollIntoView({ block: "nearest" });
    });
    operator.addEventListener("toggle", () => box.classList.toggle("open", operator.open));
  }
  for (const link of plan.querySelectorAll("a[data-operator]")) {
    link.addEventListener("click", event => {
      event.preventDefault();
      reveal(plan, link.dataset.operator);
    });
  }
  // A tree that is wider than the window starts at its root.
  const picture = plan.querySelector(".picture");
  const centre = () => {
    const root = picture.querySelector(".box").getBoundingClientRect(), frame = picture.getBoundingClientRect();
    picture.scrollLeft += root.left + root.width / 2 - frame.left - frame.width / 2;
  };
  plan.closest("details")?.addEventListener("toggle", centre);
  centre();
}

// A long line of a tree wraps to the right of where it began, so that the tree keeps its shape.
function line(text, className) {
  const div = element("div", text, className);
  div.style.setProperty("--indent", text.search(/[^ +-]/));
  return div;
}

function showStep(panel, step, rule, labels) {
  const marks = { "+": "added", "-": "removed" };
  const fill = (selector, lines) => {
    const block = panel.querySelector(selector);
    block.replaceChildren();
    for (const line of lines) block.append(line);
    block.parentNode.hidden = lines.length === 0;
    return block;
  };
  panel.querySelector("h3").textContent = rule ? rule.name : step.title;
  panel.querySelector(".place").textContent = rule ? rule.place : "";
  panel.querySelector(".doc").textContent = rule ? rule.doc : "";
  fill(".rule", rule ? [rule.text] : []);
  fill(".diff", (step.diff || []).map(text => line(text, marks[text[0]])));
  const tree = fill(".tree", (step.tree || []).map(([depth, label, made]) => line("  ".repeat(depth) + labels[label], made && "added")));
  isolateNames(panel);
  const changed = tree.querySelector(".added");
  tree.scrollTop = changed ? changed.offsetTop - tree.clientHeight / 3 : 0;
}

function wireSteps(steps) {
  const { stages, labels } = JSON.parse(steps.querySelector("script").textContent);
  const rules = JSON.parse(document.getElementById("rules").textContent);
  const list = steps.querySelector(".list"), search = steps.querySelector("input"), panel = steps.querySelector(".step");
  const entries = [];
  let current, number = 0;
  const choose = entry => {
    current?.button.removeAttribute("aria-current");
    current = entry;
    entry.button.setAttribute("aria-current", "step");
    const top = entry.button.offsetTop, bottom = top + entry.button.offsetHeight;
    list.scrollTop = Math.max(Math.min(list.scrollTop, top), bottom - list.clientHeight);
    showStep(panel, entry.step, rules[entry.step.rule], labels);
  };
  for (const stage of stages.filter(stage => stage.steps.length || stage.note)) {
    const group = list.appendChild(document.createElement("section"));
    group.append(element("h3", stage.title));
    for (const step of stage.steps) {
      const rule = rules[step.rule], changes = (step.diff || []).filter(line => line[0] !== " ");
      const button = group.appendChild(element("button", rule ? `${++number}. ${rule.name}` : step.title));
      button.append(element("code", (changes[0] || "").slice(1, 200).trim()));
      const entry = { step, button, text: [rule ? `${rule.name} ${rule.place}` : step.title, ...changes].join("\n").toLowerCase() };
      button.addEventListener("click", () => choose(entry));
      entries.push(entry);
    }
    if (stage.note) group.append(element("p", stage.note));
  }
  isolateNames(list);

  const shown = () => entries.filter(entry => !entry.button.hidden);
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const entry of entries) entry.button.hidden = !words.every(word => entry.text.includes(word));
    for (const group of list.children) group.hidden = words.length > 0 && !group.querySelector("button:not([hidden])");
    const found = shown(), count = found.filter(entry => entry.step.rule).length;
    steps.querySelector("output").textContent = `${words.length ? `${count} of ` : ""}${number} step${number === 1 ? "" : "s"}.`;
    panel.hidden = found.length === 0;
    if (found.length) choose(found.includes(current) ? current : found[0]);
  };
  search.addEventListener("input", filter);
  steps.querySelector(".finder").addEventListener("keydown", event => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    const found = shown(), next = found[found.indexOf(current) + move];
    if (next) choose(next);
    if (next && event.target !== search) next.button.focus({ preventScroll: true });
  });
  filter();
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

function wireRanking(table) {
  const heads = [...table.tHead.rows[0].cells], body = table.tBodies[0];
  heads.forEach((head, column) => head.querySelector("button")?.addEventListener("click", () => {
    const order = { ascending: "descending", descending: "ascending" }[head.getAttribute("aria-sort")] || head.dataset.first || "descending";
    heads.forEach(other => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", order);
    const value = row => Number(row.cells[column].dataset.value) * (order === "ascending" ? 1 : -1);
    for (const row of [...body.rows].sort((a, b) => value(a) - value(b))) body.append(row);
  }));
}

function wire(root) {
  isolateNames(root);
  root.querySelectorAll(".plan").forEach(wirePlan);
  root.querySelectorAll(".steps").forEach(wireSteps);
  root.querySelectorAll(".graph").forEach(wireGraph);
  root.querySelectorAll(".ranking").forEach(wireRanking);
}

function unpack(text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), c => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// The address says what is open: "#q3" the third query, "#q3-7" its operator 7, and anything else the index.
function wireIndex(index) {
  const opened = document.getElementById("opened"), title = document.title;
  let left = 0;
  const route = async () => {
    const address = location.hash, [, query, operator] = /^#q(\d+)(?:-(\d+))?$/.exec(address) || [];
    const packed = document.getElementById(`packed-${query}`);
    if (!index.hidden) left = scrollY;
    const html = packed ? await unpack(packed.dataset.gzip) : "";
    if (address !== location.hash) return;
    opened.innerHTML = html;
    index.hidden = Boolean(packed);
    opened.parentNode.hidden = !packed;
    document.title = packed ? `${opened.firstElementChild.dataset.title} · Planwright` : title;
    scrollTo(0, packed ? 0 : left);
    wire(opened);
    if (packed && operator) reveal(opened.querySelector(".plan"), operator);
  };
  addEventListener("hashchange", route);
  route();
}

document.addEventListener("DOMContentLoaded", () => {
  wire(document.body);
  document.querySelectorAll("#index").forEach(wireIndex);
});
