// What the page uses of CodeMirror.
export {autocompletion} from "@codemirror/autocomplete";
export {defaultKeymap, history, historyKeymap} from "@codemirror/commands";
export {PostgreSQL, sql} from "@codemirror/lang-sql";
export {yaml} from "@codemirror/lang-yaml";
export {StreamLanguage, bracketMatching, syntaxHighlighting} from "@codemirror/language";
export {simpleMode} from "@codemirror/legacy-modes/mode/simple-mode";
export {lintKeymap, setDiagnostics} from "@codemirror/lint";
export {searchKeymap} from "@codemirror/search";
export {EditorState} from "@codemirror/state";
export {EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder} from "@codemirror/view";
export {classHighlighter} from "@lezer/highlight";
