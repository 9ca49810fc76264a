// Package layout tests the repository's own files: the links in its pages, and its go.mod.
package layout
