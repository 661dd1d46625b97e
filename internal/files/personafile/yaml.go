package personafile

import "crows.example/crows/internal/files/extract/yamlfile"

func readYAML(text string) ([]persona, error) {
	if len(text) > maxYAMLBytes {
		return nil, tooLarge("YAML", maxYAMLBytes)
	}
	documents, err := yamlfile.Read(text)
	if err != nil {
		return nil, err
	}
	return readDocuments(documents, "an agent has a role, a goal and a backstory, or else a prompt")
}
