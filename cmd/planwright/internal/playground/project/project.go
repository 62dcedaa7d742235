package project

// Project is the whole state of the page, which a link carries.
type Project struct {
	// The first file of each pane is the one that is loaded. The others are there for it to name, as a catalog names its
	// schema and its data.
	Catalog []File  `json:"catalog"`
	Query   []File  `json:"query"`
	Rules   []File  `json:"rules"`
	Model   []File  `json:"model"`
	Options Options `json:"options"`
}

// File is one text, under a relative path with slashes.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Options are the flags of the same names, for optimize and rewrite.
type Options struct {
	// Model names a standard model, which takes the place of the file.
	Model    string `json:"model,omitzero"`
	Strategy string `json:"strategy,omitzero"`
	At       string `json:"at,omitzero"`
	Dialect  string `json:"dialect,omitzero"`
	Through  string `json:"through,omitzero"`
	// Disable, Set and Why are lists, parted by commas or spaces.
	Disable      string `json:"disable,omitzero"`
	Set          string `json:"set,omitzero"`
	Why          string `json:"why,omitzero"`
	Timeout      string `json:"timeout,omitzero"`
	Alternatives int    `json:"alternatives,omitzero"`
	Bare         bool   `json:"bare,omitzero"`
	Products     bool   `json:"products,omitzero"`
	LeftDeep     bool   `json:"leftDeep,omitzero"`
	Reprint      bool   `json:"reprint,omitzero"`
}
