import {byId, element} from "./dom.js";

const form = byId("options"), controls = [...form.elements].filter(control => control.name);

// readOptions gives those that are set.
export function readOptions() {
  const valueOf = c => c.type === "checkbox" ? c.checked : c.type === "number" ? Math.trunc(c.valueAsNumber) : c.value.trim();
  const set = controls.map(control => [control.name, valueOf(control)]).filter(([, value]) => value);
  const flag = ([name, value]) => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}${value === true ? "" : ` ${value}`}`;
  byId("flags").textContent = set.map(flag).join(" ");
  return Object.fromEntries(set);
}

export function showOptions(options) {
  for (const control of controls) {
    const value = options[control.name] ?? "";
    if (control.type === "checkbox") control.checked = value === true;
    else if (control.options) fill(control, [], String(value));
    else control.value = value;
  }
}

// offerNames lists the choices that the optimizer has for the project. Without any, the last ones stay.
export function offerNames(names) {
  for (const control of controls) {
    if (control.options && names[control.name]) fill(control, names[control.name], control.value);
  }
  if (names.rules) replaceOptions(byId("rule-names"), 0, names.rules);
}

// fill keeps the chosen value even if it is not on offer, so that the mistake about it makes sense.
function fill(select, values, chosen) {
  replaceOptions(select, 1, [...new Set([...values, chosen])].filter(Boolean));
  select.value = chosen;
}

// replaceOptions leaves a list alone if it is the same, since it may be open.
function replaceOptions(list, kept, values) {
  const old = [...list.options];
  if (old.slice(kept).map(option => option.value).join() === values.join()) return;
  list.replaceChildren(...old.slice(0, kept), ...values.map(value => element("option", {value}, value)));
}
