// Command apigen writes the AsyncAPI document of the bus and the OpenAPI document of the ping service.
// It runs in the repository's root, where it finds the comments of the Go types.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: apigen FOLDER")
	}
	bus, ping := newSchemas(), newSchemas()
	err := errors.Join(
		write(filepath.Join(os.Args[1], "asyncapi.json"), busDocument(bus)),
		write(filepath.Join(os.Args[1], "ping.openapi.json"), pingDocument(ping)),
		bus.err, ping.err)
	if err != nil {
		log.Fatal(err)
	}
}

type info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

func write[T any](file string, document T) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}
