// Two right-to-left names make one run with what stands between them, so "a → b" and "a < b" would be drawn backwards.
// The reports and the playground therefore split text by this pattern, and set each name apart.
const rightToLeft = String.raw`[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]`;
const word = String.raw`${rightToLeft}(?:${rightToLeft}|[\p{M}\w\u200C\u200D])*`;
export const rightToLeftNames = new RegExp(`(${word}(?: ${word})*)`, "u");
