import {counted, disclosure, element} from "./dom.js";

// traceView lists the firings whose rule or change has the sought text.
export function traceView(trace, context) {
  const sought = context.filter.toLowerCase();
  const section = (title, steps = []) => {
    const found = steps.filter(step => [step.rule, ...step.diff ?? []].some(text => text.toLowerCase().includes(sought)));
    return [
      element("h4", {}, `${title}: ${sought ? `${found.length} of ` : ""}${counted(steps.length, "step")}`),
      element("ol", {className: "steps"}, found.map(step => element("li", {value: steps.indexOf(step) + 1}, rule(step.rule, context), diff(step.diff ?? [])))),
    ];
  };
  return [
    trace.why && [element("h4", {}, "Why"), element("pre", {}, trace.why)],
    trace.kept && [element("h4", {}, "Policies, tuning rules and lints"), ruleList(trace.kept, context)],
    trace.log && [element("h4", {}, "The strategy's own account"), element("pre", {}, trace.log)],
    section("Rewriting", trace.rewrites),
    trace.search && section("The search's way to the plan", trace.search),
    trace.omitted && element("p", {className: "note"}, `${counted(trace.omitted, "later step")} are left out.`),
  ];
}

export const ruleList = (names, context) => [...new Set(names)].map(name => rule(name, context));

function rule(name, context) {
  const {doc, text, standard, ...place} = context.rules[name];
  return disclosure({className: "rule"}, [element("code", {}, name), !standard && element("span", {className: "yours"}, "yours")],
    () => [element("p", {}, doc, " ", context.place(place)), element("pre", {}, text)]);
}

function diff(lines) {
  const tags = {"+": "ins", "-": "del"};
  return element("pre", {className: "diff"}, lines.map(line => element(tags[line[0]] ?? "span", {}, line)));
}
