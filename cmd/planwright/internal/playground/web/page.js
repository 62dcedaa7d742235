// The page holds one project. Each change to it goes to the optimizer and into the address.
import {byId, counted, element} from "./dom.js";
import * as link from "./link.js";
import {Optimizer} from "./optimizer.js";
import {offerNames, readOptions, showOptions} from "./options.js";
import {Pane} from "./pane.js";
import {Results} from "./results.js";

// In milliseconds: the pause in typing that starts work, and how long work goes on before it can be stopped.
const pause = 200, noticeable = 400;

let project, typing, slow;

const hasFile = name => link.panes.some(pane => project[pane].some(file => file.name === name));
const notify = text => byId("notice").textContent = text;

const panes = link.panes.map(id => new Pane(byId(id), {changed, newName}));
const results = new Results({has: hasFile, goTo: place => panes.forEach(pane => pane.goTo(place))});
const optimizer = new Optimizer({
  working() {
    byId("output").ariaBusy = "true";
    slow ??= setTimeout(() => {
      showStatus("Working…", "stop");
      results.outdate(true);
    }, noticeable);
  },
  answered(answer, milliseconds) {
    const mistakes = answer.mistakes ?? [], errors = mistakes.filter(m => !m.warning).length;
    results.show(answer);
    panes.forEach(pane => pane.mark(mistakes));
    offerNames(answer.names);
    rest(errors ? counted(errors, "error") : `Done in ${Math.round(milliseconds)} ms`);
  },
  failed(reason) {
    results.show({mistakes: [{message: reason}], names: {}});
    rest("Failed", "again");
  },
});

// showStatus offers one of the buttons, or neither. The keyboard's focus does not vanish with a button.
function showStatus(text, offered) {
  const buttons = [byId("stop"), byId("again")], focused = buttons.includes(document.activeElement);
  byId("status").textContent = text;
  buttons.forEach(button => button.hidden = button.id !== offered);
  if (focused) (offered ? byId(offered) : results).focus();
}

function rest(text, offered) {
  slow = clearTimeout(slow);
  byId("output").ariaBusy = "false";
  showStatus(text, offered);
}

function stop() {
  clearTimeout(typing);
  optimizer.stop();
  rest("Stopped. A time limit in Options gives the best plan so far.", "again");
}

function changed() {
  byId("presets").value = "";
  byId("output").ariaBusy = "true";
  clearTimeout(typing);
  typing = setTimeout(() => {
    optimizer.ask(project);
    save("replaceState");
  }, pause);
}

function newName() {
  const name = prompt("The file's name, such as schema.sql or data/emp.csv")?.trim();
  if (!name) return null;
  if (link.isFileName(name) && !hasFile(name)) return name;
  notify(hasFile(name) ? `There is a ${name} already.` : "A file's name has letters, digits, dots, dashes and slashes.");
  return null;
}

// save puts the project in the address, and reports whether it fitted.
async function save(how) {
  try {
    history[how]({preset: byId("presets").value}, "", await link.encode({...project, tab: results.tab}));
    notify("");
    return true;
  } catch (error) {
    notify(error.message);
    return false;
  }
}

function open({tab, ...opened}, preset) {
  clearTimeout(typing);
  project = structuredClone(opened);
  link.panes.forEach((id, i) => panes[i].open(project[id]));
  showOptions(project.options);
  project.options = readOptions();
  byId("presets").value = preset;
  results.clear();
  results.select(tab);
  optimizer.ask(project);
}

async function listPresets() {
  const presets = [], examples = await (await fetch("presets.json")).json();
  byId("presets").append(element("option", {value: "", hidden: true}, "your own"), ...examples.map(example =>
    element("optgroup", {label: example.title}, example.presets.map(({name, tab, project}) => {
      const value = presets.push({...project, tab}) - 1, [shortTitle] = example.title.split(":");
      return element("option", {value}, example.presets.length > 1 ? `${shortTitle}: ${name}` : example.title);
    }))));
  return presets;
}

async function openAddress() {
  notify("");
  try {
    if (link.isLink(location.hash)) return open(await link.decode(location.hash), history.state?.preset ?? "");
  } catch (error) {
    notify(`${error.message} Here is the first example instead.`);
  }
  open(presets[0], "0");
}

const presets = await listPresets();
await openAddress();

onhashchange = openAddress;
addEventListener("keydown", event => {
  if (event.key === "Escape" && !byId("stop").hidden) stop();
});
// An example is a new entry in the history, so that Back returns to what was typed before it.
byId("presets").onchange = ({target}) => {
  open(presets[target.value], target.value);
  save("pushState");
};
byId("options").oninput = () => {
  project.options = readOptions();
  changed();
};
byId("options").onsubmit = event => event.preventDefault();
byId("stop").onclick = stop;
byId("again").onclick = () => optimizer.ask(project);
byId("skip").onclick = event => {
  event.preventDefault();
  results.focus();
};
byId("theme").onchange = ({target}) => document.documentElement.style.colorScheme = target.value;
byId("share").onclick = async () => {
  if (!await save("replaceState")) return;
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Copied. The link holds all the files and options.");
  } catch {
    notify("Copy the link from the address bar.");
  }
};
