package valid

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// notText are the endings of files that people ask for, that are no text, and that Crows cannot make.
var notText = strings.Fields(`pdf pptx ppt pptm ppsx potx doc docm dot dotx xls xlsm xlsb xltx odt ods odp odg rtf pages numbers keynote epub mobi
	msg vsdx png jpg jpeg gif webp bmp tif tiff heic avif ico psd mp3 wav ogg flac m4a mp4 mov avi mkv webm zip gz tgz tar 7z rar bz2 xz
	jar exe dll dmg apk wasm parquet sqlite sqlite3 db ttf otf woff woff2`)

// FileKind refuses the name of a file that Crows cannot make. Any ending that it does not know is text.
func FileKind(name string) error {
	if ending := strings.ToLower(path.Ext(strings.TrimRight(name, ". "))); ending != "" && slices.Contains(notText, ending[1:]) {
		return fmt.Errorf("a %s file cannot be made; ask for .docx, .xlsx, .html, or a text such as .md, .csv or .json. Any answer prints to PDF from the page", ending)
	}
	return nil
}
