package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"
)

//go:embed assets
var embedded embed.FS

// A system's own table of types may call a script text/plain, which browsers then refuse to run.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// bundle is the page's files, ready to send.
type bundle struct {
	version string // a digest of them all
	files   map[string]asset
	// Modules are all fetched at once, not import by import. A tab then has those of one version,
	// whatever becomes of the server.
	Modules []string
}

type asset struct{ plain, gzipped []byte }

// Dir is where the files are served. It changes with their content, so they can be cached for good.
func (b *bundle) Dir() string { return "assets/" + b.version + "/" }

// assets is built on first use: a command that serves no page does not pay for it.
var assets = sync.OnceValue(func() *bundle {
	b := &bundle{files: map[string]asset{}}
	digest := sha256.New()
	var styles []byte
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(embedded, "assets", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := embedded.ReadFile(name)
		digest.Write(content)
		name = strings.TrimPrefix(name, "assets/")
		switch path.Ext(name) {
		case ".css":
			styles = append(styles, content...)
		case ".svg":
			b.files[name] = newAsset(content)
		case ".js":
			b.files[name] = newAsset(content)
			b.Modules = append(b.Modules, name)
		}
		return nil
	})
	b.files["page.css"] = newAsset(styles)
	b.version = hex.EncodeToString(digest.Sum(nil)[:6])
	return b
})

// comments matches those that have their lines to themselves. They are a fifth of what would be sent.
var comments = regexp.MustCompile(`(?m)^ *(//.*|/\*([^*]|\*+[^*/])*\*+/)$`)

// newAsset leaves a comment's line breaks, so that an error's line is that of the source.
func newAsset(source []byte) asset {
	content := comments.ReplaceAllFunc(source, func(comment []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))
	})
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = zip.Write(content)
	_ = zip.Close()
	return asset{plain: content, gzipped: packed.Bytes()}
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	b, name := assets(), r.PathValue("file")
	file, ok := b.files[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	// A tab from before an upgrade, or another server's shell, asks for another version. It gets
	// this one, but must not keep it under that name.
	if r.PathValue("version") == b.version {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	content, tag := file.plain, b.version
	header.Add("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		content, tag = file.gzipped, tag+"-gzip"
	}
	header.Set("ETag", `"`+tag+`"`)
	header.Set("Content-Type", assetTypes[path.Ext(name)])
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
