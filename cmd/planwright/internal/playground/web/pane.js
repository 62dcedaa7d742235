import {
  EditorState, EditorView, bracketMatching, classHighlighter, defaultKeymap, highlightSpecialChars, history, historyKeymap,
  keymap, lineNumbers, lintKeymap, placeholder, searchKeymap, setDiagnostics, syntaxHighlighting,
} from "./codemirror.js";
import {element} from "./dom.js";
import {languageOf} from "./languages.js";

// hints fill a pane's first file while it is empty.
const hints = {
  catalog: "Sites, tables and their fragments.",
  query: "SELECT …",
  rules: "The standard rules apply. Add your own, such as:\n\nrule prefix in normalize {\n    `strpos($s, $p) = 1` => `starts_with($s, $p)`\n}",
  model: "The standard model applies. Write your own, such as:\n\nmodel wan extends free {\n    cost ship = messages * 0.1 + bytes / 1e6\n}",
};

// Pane edits a list of files in place, one at a time. Tab is not bound, so that it moves on to the next control.
export class Pane {
  #section;
  #listener;
  #view;
  #picker = element("select", {onchange: () => this.#show(this.#files[this.#picker.selectedIndex])});
  #remove = element("button", {onclick: () => this.#drop()}, "Remove");
  #files = [];
  #shown;
  #states = new Map(); // of the files that are not shown, with their cursors and what can be undone
  #mistakes = [];

  // The listener has changed(), and newName(), which gives a name for a file or null.
  constructor(section, listener) {
    this.#section = section;
    this.#listener = listener;
    const heading = section.querySelector("h2");
    this.#picker.ariaLabel = `${heading.textContent}: file`;
    const add = element("button", {onclick: () => this.#add(), title: "Add a file for the first one to name"}, "Add file");
    const expand = element("button", {className: "expand", ariaPressed: "false"}, "Expand");
    expand.onclick = () => expand.ariaPressed = String(expand.ariaPressed === "false");
    section.append(element("div", {className: "files"}, heading, this.#picker, section.id !== "query" && [this.#remove, add], expand));
    this.#view = new EditorView({parent: section});
  }

  open(files) {
    this.#files = files;
    this.#shown = null;
    this.#states.clear();
    this.#mistakes = [];
    this.#show(files[0]);
  }

  mark(mistakes) {
    this.#mistakes = mistakes;
    const {state} = this.#view;
    this.#view.dispatch(setDiagnostics(state, mistakes.filter(m => m.file === this.#shown.name && m.line).map(m => {
      const from = offsetOf(state.doc, m.line, m.column);
      const to = m.endLine ? offsetOf(state.doc, m.endLine, m.endColumn) : state.wordAt(from)?.to ?? from;
      return {from, to: Math.max(from, to), severity: m.warning ? "warning" : "error", message: [m.message, m.hint ?? ""].join("\n").trim()};
    })));
  }

  // goTo puts the cursor at a place, if the file is one of this pane's.
  goTo({file, line = 1, column = 1}) {
    const found = this.#files.find(f => f.name === file);
    if (!found) return;
    document.querySelectorAll(".expand").forEach(button => this.#section.contains(button) || (button.ariaPressed = "false"));
    this.#show(found);
    this.#view.dispatch({selection: {anchor: offsetOf(this.#view.state.doc, line, column)}, scrollIntoView: true});
    this.#view.focus();
  }

  #show(file) {
    if (this.#shown) this.#states.set(this.#shown, this.#view.state);
    this.#shown = file;
    this.#view.setState(this.#states.get(file) ?? this.#stateOf(file));
    this.#picker.replaceChildren(...this.#files.map(f => element("option", {selected: f === file}, f.name)));
    this.#remove.hidden = file === this.#files[0];
    this.mark(this.#mistakes);
  }

  #stateOf(file) {
    return EditorState.create({
      doc: file.text,
      extensions: [
        lineNumbers(), history(), bracketMatching(), highlightSpecialChars(), syntaxHighlighting(classHighlighter), languageOf(file.name),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        file === this.#files[0] ? placeholder(hints[this.#section.id]) : [],
        /\.(ya?ml|csv)$/i.test(file.name) ? [] : EditorView.lineWrapping, // in those, the layout has a meaning
        EditorView.contentAttributes.of({"aria-label": file.name}),
        EditorView.updateListener.of(update => {
          if (!update.docChanged) return;
          file.text = update.state.doc.toString();
          this.#listener.changed();
        }),
      ],
    });
  }

  #add() {
    const name = this.#listener.newName();
    if (!name) return;
    this.#files.push({name, text: ""});
    this.goTo({file: name});
    this.#listener.changed();
  }

  #drop() {
    if (this.#shown.text && !confirm(`Remove ${this.#shown.name}?`)) return;
    this.#files.splice(this.#files.indexOf(this.#shown), 1);
    this.goTo({file: this.#files[0].name});
    this.#listener.changed();
  }
}

// offsetOf turns a column, which counts characters, into the editor's UTF-16 units.
function offsetOf(doc, number, column = 1) {
  const line = doc.line(Math.min(number, doc.lines));
  return line.from + [...line.text].slice(0, column - 1).join("").length;
}
