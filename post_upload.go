package crows

import (
	"context"

	"crows.example/crows/internal/files/extract"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// Upload is a file to attach: text, an image, a DOCX, XLSX or PPTX file or, in the crows binary, a PDF.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

func (f *Flock) readFiles(ctx context.Context, uploads []Upload) ([]record.File, error) {
	var files []record.File
	reader := extract.Reader{PDF: f.plugs.PDF}
	for _, upload := range uploads {
		file, err := reader.Read(ctx, upload.Name, upload.Data)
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
