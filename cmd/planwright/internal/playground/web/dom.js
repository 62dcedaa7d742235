// element makes a node. Strings among the children become text, and never markup: all that a user wrote goes this way.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter(Boolean));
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
