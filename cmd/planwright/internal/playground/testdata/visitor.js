// The visitor uses the page in a frame, and posts the first thing that is not as it should be.
import {EditorView} from "/try/codemirror.js";
import {decode, encode} from "/try/link.js";

const frame = document.querySelector("iframe");
const one = selector => frame.contentDocument.querySelector(selector), text = selector => one(selector)?.textContent ?? "";
const markup = "</pre></script><img src=/loaded onerror=alert(1)>";

async function until(what, holds) {
  for (const start = Date.now(); !await holds(); await new Promise(resume => setTimeout(resume, 20))) {
    if (Date.now() - start > 60_000) throw new Error(`${what}: not so. ${["#status", "#notice", "#mistakes", "#view"].map(text).join(" | ").slice(0, 1000)}`);
  }
}
const shows = (selector, wanted) => until(`${selector} has ${wanted}`, () => text(selector).includes(wanted));

function edit(pane, change) {
  const view = EditorView.findFromDOM(one(`#${pane} .cm-editor`)), old = view.state.doc.toString();
  view.dispatch({changes: {from: 0, to: old.length, insert: change(old)}});
}

function set(selector, value) {
  one(selector).value = value;
  for (const kind of ["input", "change"]) one(selector).dispatchEvent(new Event(kind, {bubbles: true}));
}

async function firstPlan() {
  frame.src = "/try/";
  await shows("#view", "under wan"); // its catalog reads a schema and data files
  one(".ships summary").click();
  await shows(".ships .opened", "messages * delay");
}

async function typing() {
  for (const key of ["a", "Tab"]) {
    const event = new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true});
    if (!one("#query .cm-content").dispatchEvent(event)) throw new Error(`the page swallows the key ${key}`);
  }
  edit("query", () => "SELECT name FROM customer WHERE strpos(name, 'A') = 1");
  one("#tab-plan").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
  await shows("#view .sql", "starts_with(name, 'A')");
  one("#tab-trace").click();
  set("#filter", "strpos");
  one(".steps .rule summary").click();
  await shows(".steps .rule .opened", "strpos($s, $p)");
  set("#filter", "");

  one("#tab-plan").click();
  edit("query", () => "SELECT name FROM customer WHERE name > 'אב' AND name <> 'می\u200Cرود'");
  await until("right-to-left words are set apart", () => [...frame.contentDocument.querySelectorAll(".label bdi")].some(e => e.textContent === "می\u200Cرود"));

  edit("query", () => "");
  await shows("#view", "Write a query");
  edit("query", () => "SELECT '😀', nmae FROM customer");
  await shows("#mistakes", 'did you mean "name"?');
  await until("the hint to write a query is gone", () => !text("#view").includes("Write a query"));
  await until("the mistake is underlined", () => text("#query .cm-lintRange-error") === "nmae");
  one("#mistakes .place").click();
  await until("its place leads to the editor", () => one("#query").contains(frame.contentDocument.activeElement));
}

async function sharing() {
  set("#presets", [...one("#presets").options].find(option => option.text.includes("common.sql")).value);
  await shows("#view", "(shared: paid for once)");
  const cost = row => parseFloat(one(`${row} summary`).querySelectorAll(".figure")[2].textContent);
  await until("only the first shipment has a cost", () => cost(".ships:not(.shared)") > 0 && cost(".shared") === 0);
  one(".shared summary").click();
  await shows(".shared .opened", "An earlier operator has these rows");
}

async function presets() {
  set("#presets", [...one("#presets").options].find(option => option.text.startsWith("Managers")).value);
  await shows("#view", "Cost 460");
  edit("model", old => old.replace(/t_transfer = \d+/, "t_transfer = 20"));
  await shows("#view", "Cost 860");
  await until("the address has the edit", async () => (await decode(frame.contentWindow.location.hash)).model[0].text.includes("= 20"));
}

async function stopping() {
  const joins = Array.from({length: 22}, (_, i) => ` JOIN asg a${i} ON a${i}.eno = emp.eno AND a${i}.dur = ${i}`).join("");
  set("[name=strategy]", "exhaustive");
  edit("query", () => `SELECT ename FROM emp${joins}`);
  await until("the search can be stopped", () => !one("#stop").hidden);
  one("#stop").click();
  await shows("#status", "Stopped");
  set("[name=timeout]", "1ms");
  edit("query", () => "SELECT ename FROM emp JOIN asg USING (eno)");
  await shows("#view", "search was not complete");
}

async function links() {
  const project = await decode(frame.contentWindow.location.hash), follow = hash => frame.contentWindow.location.hash = hash;
  project.options = {why: markup};
  project.query[0].text = `SELECT ename AS "${markup}" FROM emp WHERE title = '${markup}' AND 1 = 1;\nTABLE "${markup}"`;
  follow(await encode(project));
  await shows("#mistakes", markup);
  for (const tab of ["plan", "sql", "sites", "trace"]) {
    one(`#tab-${tab}`).click();
    await shows("#view", markup);
    await until("markup stays text", () => !one("img:not(.cm-widgetBuffer)"));
  }
  frame.width = 360;
  await until("the page fits a phone", () => one("html").scrollWidth <= one("html").clientWidth);

  follow((await encode(project)).slice(0, -20));
  await shows("#notice", "damaged");
  const huge = new Blob([" ".repeat(8 << 20)]).stream().pipeThrough(new CompressionStream("deflate"));
  follow("#1." + btoa(String.fromCharCode(...new Uint8Array(await new Response(huge).arrayBuffer()))));
  await shows("#notice", "more than the playground takes");
}

let verdict = "all well";
try {
  for (const part of [firstPlan, typing, sharing, presets, stopping, links]) await part();
} catch (error) {
  verdict = `${error}\n${error.stack}`;
}
await fetch("/verdict", {method: "POST", body: verdict});
