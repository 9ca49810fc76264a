// Package tools holds what the generators of `make generate` share. A generator has nothing to clean up and no caller
// to report to, so it exits at the first failure.
package tools

import (
	"log"
	"os"

	"sigs.k8s.io/yaml"
)

// Check exits if there is an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns the value, or exits.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// ReadYAML decodes a file by the JSON tags of T, or exits.
func ReadYAML[T any](file string) (value T) {
	if err := yaml.Unmarshal(Must(os.ReadFile(file)), &value); err != nil {
		log.Fatalf("%s: %v", file, err)
	}
	return value
}
