import {PostgreSQL, StreamLanguage, autocompletion, simpleMode, sql, yaml} from "./codemirror.js";

// planwright colours .rules and .cost files.
const planwright = StreamLanguage.define(simpleMode({
  start: [
    {regex: /\/\/.*/, token: "comment"},
    {regex: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/, token: "string"},
    {regex: /`/, token: "string", next: "sql"},
    {regex: /(\s*)(rule|policy|lint|fn|operator|split|model)(\s+)(\w+)/, sol: true, token: [null, "keyword", null, "def"]},
    {regex: /\s*(?:use|pipeline|law|example|param|unit|minimize|cost|startup|share|rows|width|messages|selectivity|estimate)(?=\s+[\w"`{])/, sol: true, token: "keyword"},
    {regex: /(?:extends|implements|if|let|with|for|beside|in|matches|startsWith|endsWith|contains)\b|=>/, token: "keyword"},
    {regex: /(?:true|false|null)\b|\d[\d_]*(?:\.\d+)?(?:[eE][+-]?\d+)?/, token: "number"},
    {regex: /\w+/, token: null},
  ],
  sql: [
    {regex: /`/, token: "string", next: "start"},
    {regex: /\$\w+/, token: "def"},
    {regex: /[^`$]+|\$/, token: "string"},
  ],
  languageData: {commentTokens: {line: "//"}},
}));

// languageOf gives the editor's extensions for a file.
export function languageOf(name) {
  if (/\.sql$/i.test(name)) return [sql({dialect: PostgreSQL, upperCaseKeywords: true}), autocompletion({activateOnTyping: false})];
  if (/\.ya?ml$/i.test(name)) return yaml();
  return /\.(rules|cost|dialect)$/i.test(name) ? planwright : [];
}
