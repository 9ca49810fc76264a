// Command apigen writes the AsyncAPI document of the bus and the OpenAPI document of the ping service.
// It runs in the repository's root, where it finds the comments of the Go types.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/fleetbus/fleetbus/internal/tools"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: apigen FOLDER")
	}
	write(filepath.Join(os.Args[1], "asyncapi.json"), busDocument(newSchemas()))
	write(filepath.Join(os.Args[1], "ping.openapi.json"), pingDocument(newSchemas()))
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

func write[T any](file string, document T) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	tools.Check(encoder.Encode(document))
	tools.Check(os.WriteFile(file, text.Bytes(), 0o644))
}
