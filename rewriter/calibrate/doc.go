// Package calibrate fits a cost model to the sites as they are today.
//
// A [Calibrator] measures the links, is given queries, and times a few plans of each. A plan's steps run one at a
// time, so their sum is what the model's costs add up to, whatever it minimizes. Of several runs the quickest counts,
// since other work on a machine only ever adds time.
//
// [Calibrator.Fit] prices the same plans under other values of the parameters for package fit, and gives the text of
// a model that extends the old one. No site is changed, and no file is written.
package calibrate
