package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parseSyntax returns the root node of each document in a file. Its error has no file name yet.
func parseSyntax(data []byte) ([]*yaml.Node, *Error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return parseYAML(text)
	}
	// JSON is not quite a subset of YAML: it has surrogate escapes, and jq writes values one after another.
	roots, jsonErr := parseJSON(text)
	if jsonErr == nil {
		return roots, nil
	}
	if roots, err := parseYAML(text); err == nil {
		return roots, nil
	}
	return nil, jsonErr
}

// lineEnds also drops the byte-order marks that joining files leaves at the start of a line.
var lineEnds = strings.NewReplacer("\r\n\uFEFF", "\n", "\n\uFEFF", "\n", "\r\n", "\n", "\r", "\n")

func decodeText(data []byte) (string, *Error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &Error{Line: 1, Cause: "cannot decode the text: " + err.Error()}
	}
	text := lineEnds.Replace(string(decoded))
	for i, r := range text {
		var cause string
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)), r == 0:
			cause = "this is not UTF-8 text; save the file as UTF-8"
		case r < ' ' && r != '\n' && r != '\t':
			cause = fmt.Sprintf("the control character %U is not allowed", r)
		default:
			continue
		}
		return "", &Error{Line: lineAt(text, i), Cause: cause}
	}
	return text, nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

func parseYAML(text string) ([]*yaml.Node, *Error) {
	roots, err := decodeYAML(text)
	if err != nil {
		return nil, explainYAML(text, err)
	}
	return roots, nil
}

func decodeYAML(text string) ([]*yaml.Node, error) {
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

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// explainYAML finds the line at fault. The parser names the line where the enclosing block began, or none,
// so this searches on from there for the shortest start of the file that fails in the same way.
func explainYAML(text string, failure error) *Error {
	match := yamlError.FindStringSubmatch(failure.Error())
	lines := strings.SplitAfter(text, "\n")
	named, _ := strconv.Atoi(match[1])
	low, high := min(max(named, 1), len(lines)), len(lines)
	for low < high {
		middle := (low + high) / 2
		if _, err := decodeYAML(strings.Join(lines[:middle], "")); err != nil && err.Error() == failure.Error() {
			high = middle
		} else {
			low = middle + 1
		}
	}

	line, cause := lines[low-1], "invalid YAML: "+match[2]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t\u00a0-"))]
	switch {
	case strings.Contains(indent, "\t"):
		cause = "this line is indented with a tab; YAML allows only spaces"
	case strings.Contains(line, "\u00a0"):
		cause += " (this line has a no-break space, U+00A0; use plain spaces)"
	case strings.HasPrefix(line, "```"):
		cause = "this is a Markdown code fence; remove it, and the one at the end"
	case strings.HasPrefix(strings.TrimSpace(text), "//"):
		return &Error{Line: lineAt(text, strings.Index(text, "//")), Cause: "JSON has no comments, and those of YAML start with #"}
	case strings.Contains(cause, "did not find expected key"), strings.Contains(cause, "mapping values are not allowed"):
		cause += " (check the indentation, and quote any value that holds \": \")"
	}
	return &Error{Line: low, Cause: cause}
}

// parseJSON reads a stream of JSON values as YAML nodes, so that the rest need not know the format.
func parseJSON(text string) ([]*yaml.Node, *Error) {
	if err := checkJSON(text); err != nil {
		return nil, err
	}
	data := []byte(text)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	line, counted := 1, int64(0)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0].Content, nil
		} else if err != nil {
			return nil, &Error{Line: line, Cause: "invalid JSON: " + err.Error()}
		}
		line += bytes.Count(data[counted:decoder.InputOffset()], []byte("\n"))
		counted = decoder.InputOffset()

		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line, Tag: "!!str"}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			node.Kind, node.Tag = yaml.MappingNode, "!!map"
		case json.Delim('['):
			node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		case nil:
			node.Tag = "!!null"
		default:
			node.Value = fmt.Sprint(token)
		}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
	}
}

// checkJSON finds syntax errors with exact offsets, which reading tokens does not, and bounds the nesting.
func checkJSON(text string) *Error {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var syntax *json.SyntaxError
		switch err := decoder.Decode(new(json.RawMessage)); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax):
			return &Error{Line: lineAt(text, max(int(syntax.Offset)-1, 0)), Cause: "invalid JSON: " + err.Error()}
		case err != nil:
			return &Error{Line: lineAt(text, len(strings.TrimRight(text, "\n"))), Cause: "invalid JSON: the file ends before the value does"}
		}
	}
}
