import {byId, element} from "./dom.js";
import {planView} from "./plan.js";
import {traceView} from "./trace.js";

const note = text => element("p", {className: "note"}, text);
const noPlan = result => result.noPlan ? element("pre", {}, result.noPlan) :
  note(result.sql ? "This statement has no plan. See its rewritten SQL." : "This statement has a mistake.");

// views give what each tab shows of one statement.
const views = {
  plan: (result, context) => result.plan ? planView(result.plan, context) : noPlan(result),
  sites: result => result.script ? element("pre", {}, result.script) : noPlan(result),
  trace: (result, context) => result.trace ? traceView(result.trace, context) : noPlan(result),
  sql: result => !result.sql ? note("This statement could not be rewritten.") : [
    element("pre", {className: "sql"}, result.sql),
    result.changes ? element("pre", {className: "note"}, result.changes) :
      note("Unchanged: no rule of yours matches, and no standard one is a clear gain. Options can apply every rule, or go on to the fragments."),
  ],
};

// Results shows an answer: one tab of it, and its mistakes.
export class Results {
  #tabs = [...byId("tabs").children];
  #tab;
  #answer = null;
  #editors;

  // The editors have has(file) and goTo(place).
  constructor(editors) {
    this.#editors = editors;
    this.#tabs.forEach((button, i) => {
      const name = at => this.#tabs.at(at % this.#tabs.length).id.replace("tab-", "");
      button.onclick = () => this.select(name(i));
      button.onkeydown = event => {
        const to = {ArrowLeft: i - 1, ArrowRight: i + 1, Home: 0, End: -1}[event.key];
        if (to === undefined) return;
        event.preventDefault();
        this.select(name(to));
        this.focus();
      };
    });
    byId("filter").oninput = () => this.#draw();
  }

  get tab() {
    return this.#tab;
  }

  select(tab) {
    this.#tab = Object.hasOwn(views, tab) ? tab : "plan";
    for (const button of this.#tabs) {
      const chosen = button.id === `tab-${this.#tab}`;
      Object.assign(button, {ariaSelected: String(chosen), tabIndex: chosen ? 0 : -1});
    }
    byId("view").setAttribute("aria-labelledby", `tab-${this.#tab}`);
    byId("view").scrollTop = 0;
    byId("filter").hidden = this.#tab !== "trace";
    this.#draw();
  }

  focus() {
    byId(`tab-${this.#tab}`).focus();
  }

  clear() {
    this.#answer = null;
    byId("mistakes").replaceChildren();
    this.#draw();
  }

  // show keeps the last results in sight, dimmed, while a half-typed project has none.
  show(answer) {
    const mistakes = answer.mistakes ?? [];
    const broken = mistakes.some(m => !m.warning) && !answer.results?.some(result => result.plan || result.sql);
    byId("mistakes").replaceChildren(...mistakes.map(m => element("li", {className: m.warning ? "warning" : "error"},
      element("strong", {}, m.warning ? "Warning " : "Error "), m.file && this.#place(m), " ", m.message, m.hint && element("em", {}, ` ${m.hint}`))));
    this.outdate(broken);
    if (broken && this.#answer?.results) return;
    this.#answer = answer;
    this.#draw();
  }

  outdate(outdated) {
    byId("view").classList.toggle("outdated", outdated);
  }

  #place(place) {
    const text = [place.file, place.line, place.column].filter(Boolean).join(":");
    if (!this.#editors.has(place.file)) return element("span", {className: "note"}, text);
    return element("button", {className: "place", onclick: () => this.#editors.goTo(place)}, text);
  }

  #draw() {
    if (!this.#answer) return byId("view").replaceChildren();
    const {results, rules, names, mistakes} = this.#answer;
    const context = {rules, sites: names.at ?? [], filter: byId("filter").value, place: place => this.#place(place)};
    byId("view").replaceChildren(element("div", {}, results?.map(result => [
      results.length > 1 && element("h3", {}, `The statement on line ${result.line}`), views[this.#tab](result, context),
    ]) ?? note(mistakes?.some(m => !m.warning) ? "Mend the mistakes below to see results." : "Write a query to see its plan.")));
  }
}
