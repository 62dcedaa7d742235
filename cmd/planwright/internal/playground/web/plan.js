import {counted, disclosure, element} from "./dom.js";
import {ruleList} from "./trace.js";

const siteColours = 6, deepestBranch = 40;

// planView draws a plan as a row for each operator, which opens to show its formulas and its rules.
export function planView(plan, context) {
  const ships = plan.moves || plan.messages !== "0" ? `${plan.shipped} in ${counted(plan.messages, "message")}` : "nothing";
  return [
    element("p", {className: "summary"}, element("strong", {}, `Cost ${plan.cost}`),
      ` under ${plan.model}: ${counted(plan.root.rows, "row")} at ${plan.root.site}, ships ${ships}.`,
      !plan.complete && ` The ${plan.strategy} search was not complete, so a cheaper plan may exist.`),
    tree(plan, context),
    element("p", {className: "note"}, "Open an operator to see the formula of its cost, and the rules that made it."),
    plan.alternatives && [
      element("h4", {}, "Alternatives"),
      plan.alternatives.map(other => disclosure({className: "alternative"},
        [element("strong", {}, other.cost), ` ${other.moves ?? `do everything at ${other.root.site}`}`], () => tree(other, context))),
    ],
  ];
}

function tree(plan, context) {
  const cells = texts => texts.map(text => element("span", {className: "figure"}, text));
  const site = name => element("bdi", {className: `site site-${Math.max(context.sites.indexOf(name), 0) % siteColours}`}, name);
  const rows = [element("div", {className: "heads"}, element("span", {}, "site"), cells(["rows", "bytes", "cost", "total"]), element("span", {}, "operator"))];
  const add = (op, branch, indent) => {
    const label = op.from ? ["SHIP ", site(op.from), " → ", site(op.site)] : op.label;
    rows.push(disclosure({className: `operator${op.from || op.sends ? " ships" : ""}${op.shared ? " shared" : ""}`}, [
      element("span", {}, site(op.site)), cells([op.rows, op.bytes, op.cost, op.total]),
      element("span", {className: "label"}, element("span", {className: "branch", ariaHidden: "true"}, branch), label, op.shared && " (shared: paid for once)"),
    ], () => explanation(op, context)));
    op.inputs?.forEach((input, i) => {
      const [fork, stem] = i < op.inputs.length - 1 ? ["├ ", "│ "] : ["└ ", "  "];
      add(input, indent + fork, indent.length < 2 * deepestBranch ? indent + stem : indent);
    });
  };
  add(plan.root, "", "");
  return element("div", {className: "tree"}, rows);
}

function explanation(op, context) {
  return [
    element("pre", {}, op.label),
    op.terms?.map(term => element("p", {},
      element("strong", {}, `${term.name ?? "cost"} ${term.value}`), " = ", element("code", {}, term.formula), " ", context.place(term),
      term.inputs && element("span", {className: "note inputs"}, `with ${term.inputs.join(", ")}`))) ??
      element("p", {}, op.shared ? "An earlier operator has these rows, and pays for them." : "It costs nothing of its own."),
    op.rules && ruleList(op.rules, context),
  ];
}
