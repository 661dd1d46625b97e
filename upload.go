package crows

import (
	"bytes"
	"context"
	"fmt"

	"crows.example/crows/internal/extract"
	"crows.example/crows/internal/record"
	"crows.example/crows/internal/words"
)

// Upload is a file to attach: text, an image or, in the crows binary, a PDF.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

func (f *Flock) readFiles(ctx context.Context, uploads []Upload) ([]record.File, error) {
	var files []record.File
	for _, upload := range uploads {
		file, err := extract.Read(ctx, upload.Name, upload.Data, f.plugs.PDF)
		if err == nil && file.IsImage() {
			err = fitPicture(&file)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			return nil, refuse(CodeBadAttachment, "%v", err)
		}
		file.Text = words.Storable(file.Text)
		files = append(files, file)
	}
	return files, nil
}

// fitPicture keeps what a model sees of an image beside it, so that no call has to work that out.
func fitPicture(file *record.File) error {
	picture, _, err := extract.Picture(file.Data)
	if err != nil {
		return fmt.Errorf("cannot attach %s: %w", file.Name, err)
	}
	if !bytes.Equal(picture, file.Data) {
		file.Picture = picture
	}
	return nil
}
