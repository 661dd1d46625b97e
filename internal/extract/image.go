package extract

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // for image.DecodeConfig
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise
	"slices"
	"strings"

	_ "golang.org/x/image/webp" // likewise
)

// imageFormats are those that providers take. A program that embeds a flock may register more.
var imageFormats = []string{"png", "jpeg", "gif", "webp"}

// imageType gives an image's media type, or "" for any other file. A broken image is refused here,
// since in a nest's history it would fail every later call.
func imageType(data []byte) (string, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) || !slices.Contains(imageFormats, format) {
		return "", nil
	}
	if err != nil || size.Width == 0 || size.Height == 0 {
		return "image/" + format, fmt.Errorf("it is a damaged %s image; save it again", strings.ToUpper(format))
	}
	return "image/" + format, nil
}
