// Package tools is the folder of the generators that `make generate` runs. No program imports them.
package tools
