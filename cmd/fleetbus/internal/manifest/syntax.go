package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/fleetbus/fleetbus/cmd/fleetbus/internal/textfile"
)

const notUTF8 = "this is not UTF-8 text; save the file as UTF-8"

// lineEnds also drops the byte-order marks that joining files leaves at the start of a line.
var lineEnds = strings.NewReplacer("\r\n\uFEFF", "\n", "\n\uFEFF", "\n", "\r\n", "\n", "\r", "\n")

// parseSyntax returns the root node of each document in a file. Its error has no file name yet.
func parseSyntax(data []byte) ([]*yaml.Node, *Error) {
	decoded, err := io.ReadAll(textfile.NewReader(bytes.NewReader(data)))
	text := lineEnds.Replace(string(decoded))
	if err != nil {
		return nil, &Error{Line: lineAt(text, len(text)), Cause: notUTF8}
	}
	// JSON is not quite a subset of YAML: it has surrogate escapes, and jq writes values one after another.
	roots, jsonErr := parseJSON(text)
	if jsonErr == nil {
		return roots, nil
	}
	if roots, err = parseYAML(text); err == nil {
		return roots, nil
	}
	if strings.IndexAny(strings.TrimSpace(text), "{[") == 0 {
		return nil, jsonErr
	}
	return nil, explainYAML(text, err)
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// parseJSON reads a stream of JSON values as YAML nodes, so that the rest need not know the format.
func parseJSON(text string) ([]*yaml.Node, *Error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open := []*yaml.Node{{}}
	for line := 1; ; {
		start := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, &Error{Line: lineAt(text, len(strings.TrimRight(text, "\n"))), Cause: "invalid JSON: the file ends before the value does"}
		} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, &Error{Line: lineAt(text, int(syntax.ByteOffset)), Cause: "invalid JSON: " + syntax.Err.Error()}
		} else if errors.Is(err, io.EOF) {
			return open[0].Content, nil
		}
		line += strings.Count(text[start:decoder.InputOffset()], "\n")

		parent, node := open[len(open)-1], &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			node.Kind, open = yaml.MappingNode, append(open, node)
		case '[':
			node.Kind, open = yaml.SequenceNode, append(open, node)
		case 'n':
			node.Tag = "!!null"
		default:
			node.Value = token.String()
		}
		parent.Content = append(parent.Content, node)
	}
}

func parseYAML(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Content...)
	}
}

var (
	yamlError        = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	controlCharacter = regexp.MustCompile(`[\x00-\x08\x0b-\x1f]`)
)

// explainYAML finds the line at fault. The parser names the line where the enclosing block began, or none,
// so this searches on from there for the shortest start of the file that fails in the same way.
func explainYAML(text string, failure error) *Error {
	match := yamlError.FindStringSubmatch(failure.Error())
	lines := strings.SplitAfter(text, "\n")
	named, _ := strconv.Atoi(match[1])
	number := min(max(named, 1), len(lines))
	number += sort.Search(len(lines)-number, func(more int) bool {
		_, err := parseYAML(strings.Join(lines[:number+more], ""))
		return err != nil && err.Error() == failure.Error()
	})

	line, cause := lines[number-1], "invalid YAML: "+match[2]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t\u00a0-"))]
	switch control := controlCharacter.FindString(line); {
	case control == "\x00":
		cause = notUTF8
	case control != "":
		cause = fmt.Sprintf("the control character %U is not allowed", control[0])
	case strings.Contains(indent, "\t"):
		cause = "this line is indented with a tab; YAML allows only spaces"
	case strings.Contains(line, "\u00a0"):
		cause += " (this line has a no-break space, U+00A0; use plain spaces)"
	case strings.HasPrefix(line, "```"):
		cause = "this is a Markdown code fence; remove it, and the one at the end"
	case strings.HasPrefix(strings.TrimSpace(text), "//"):
		number, cause = lineAt(text, strings.Index(text, "//")), "JSON has no comments, and those of YAML start with #"
	case strings.Contains(cause, "did not find expected key"), strings.Contains(cause, "mapping values are not allowed"):
		cause += " (check the indentation, and quote any value that holds \": \")"
	}
	return &Error{Line: number, Cause: cause}
}
