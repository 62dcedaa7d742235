import {rightToLeftNames} from "./names.js"; // the build copies it from package report

function isolated(child) {
  if (typeof child !== "string") return child;
  return child.split(rightToLeftNames).map((part, i) => i % 2 ? Object.assign(document.createElement("bdi"), {textContent: part}) : part);
}

// element makes a node. Strings among the children become text, and never markup: all that a user wrote goes this way.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).flatMap(isolated).filter(Boolean));
  return node;
}

export const byId = id => document.getElementById(id);

export const counted = (n, noun) => `${n} ${noun}${String(n) === "1" ? "" : "s"}`;

// disclosure fills itself when it is first opened, since a plan or a trace may have thousands.
export function disclosure(properties, summary, content) {
  const details = element("details", properties, element("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(element("div", {className: "opened"}, content())), {once: true});
  return details;
}
