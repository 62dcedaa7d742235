package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"
)

var (
	//go:embed page/*.html
	pageTemplates embed.FS
	//go:embed page/page.css
	pageCSS string
	//go:embed page/names.js
	namesJS string
	//go:embed page/page.js
	pageJS string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"number": number, "size": size, "cost": Cost, "queries": queries,
		"plus": func(a, b int) int { return a + b },
	}
	return template.Must(template.New("page").Funcs(functions).ParseFS(pageTemplates, "page/*.html"))
})

// startPage begins a page. Its policy lets nothing load, and only its own script run.
func startPage(out io.Writer, title string) error {
	const longestTitle = 120
	script := namesJS + pageJS
	hash := sha256.Sum256([]byte(script))
	return pageTemplate().ExecuteTemplate(out, "start", struct {
		Title, Hash string
		Style       template.CSS
		Script      template.JS
	}{clip(printable(title), longestTitle), base64.StdEncoding.EncodeToString(hash[:]), template.CSS(pageCSS), template.JS(script)}) //nolint:gosec // both are embedded files
}

const pageEnd = "</body>\n</html>\n"
