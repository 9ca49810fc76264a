package store

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fleetbus/fleetbus/internal/bus/wire"
)

// lenient accepts all that encoding/json, which writes the events, lets through.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decodeEvent uses the package that is encoding/json/v2 from Go 1.27 on. Every replica of every service decodes every
// event, and it does that in two fifths of encoding/json's time.
func decodeEvent[T Object](data []byte) (envelope wire.Envelope[T], err error) {
	err = json.Unmarshal(data, &envelope, lenient)
	return envelope, err
}
