// Package calibrating does the work of the calibrate command: it gives each query to a calibrate.Calibrator, reports
// those that fail, shows the progress, saves the model and prints what was found.
package calibrating
