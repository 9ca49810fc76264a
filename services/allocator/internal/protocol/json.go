package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/fleetbus/fleetbus/pkg/api/allocationpb"
)

// DecodeJSON reads a REST body. It ignores unknown fields, as Agones does. But it reads an enum in any letter case
// and refuses an unknown name, which protojson would drop along with the unknown fields. Only a body that needs
// this leniency is parsed more than once.
func DecodeJSON(body []byte) (*pb.AllocationRequest, error) {
	req := &pb.AllocationRequest{}
	if len(bytes.TrimSpace(body)) == 0 || protojson.Unmarshal(body, req) == nil {
		return req, nil
	}
	body, err := spellEnums(body, req.ProtoReflect().Descriptor(), "")
	if err != nil {
		return nil, err
	}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(body, req); err != nil {
		return nil, fmt.Errorf("the body is not a valid allocation request: %w", err)
	}
	return req, nil
}

// spellEnums rewrites the enum names in a message. Other values stay as they were written, so numbers stay exact,
// and anything of the wrong shape is left for protojson to report.
func spellEnums(raw json.RawMessage, message protoreflect.MessageDescriptor, path string) (json.RawMessage, error) {
	var object map[string]json.RawMessage
	if message.ParentFile() != pb.File_allocation_allocation_proto || json.Unmarshal(raw, &object) != nil {
		return raw, nil //nolint:nilerr // See above.
	}
	for name, value := range object {
		var err error
		switch field := message.Fields().ByJSONName(name); {
		case field == nil || field.IsMap(): // No map holds an enum.
		case field.Enum() != nil:
			object[name], err = spellEnum(value, field.Enum(), path+name)
		case field.Message() != nil && field.IsList():
			object[name], err = spellEnumsInList(value, field.Message(), path+name)
		case field.Message() != nil:
			object[name], err = spellEnums(value, field.Message(), path+name+".")
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(object)
}

func spellEnumsInList(raw json.RawMessage, message protoreflect.MessageDescriptor, path string) (json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return raw, nil //nolint:nilerr // Left for protojson to report.
	}
	for i := range items {
		var err error
		if items[i], err = spellEnums(items[i], message, fmt.Sprintf("%s[%d].", path, i)); err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

func spellEnum(raw json.RawMessage, enum protoreflect.EnumDescriptor, path string) (json.RawMessage, error) {
	var given string
	if raw[0] != '"' || json.Unmarshal(raw, &given) != nil {
		return raw, nil //nolint:nilerr // A number or null.
	}
	if given == "" {
		return json.RawMessage("null"), nil // What a client with a plain string field sends for "not set".
	}
	names := make([]string, enum.Values().Len())
	for i := range names {
		if names[i] = string(enum.Values().Get(i).Name()); strings.EqualFold(names[i], given) {
			return json.Marshal(names[i])
		}
	}
	return nil, fmt.Errorf(`%s: Unsupported value: %q: supported values: "%s"`, path, given, strings.Join(names, `", "`))
}
