package text

import (
	"encoding/json"

	quickjson "github.com/segmentio/encoding/json"
)

// FromJSON decodes quickly, for records that are read by the ten thousand. A record that
// fails is decoded again by the standard library, whose errors name the field.
func FromJSON[T any](data []byte) (T, error) {
	var quick T
	if quickjson.Unmarshal(data, &quick) == nil {
		return quick, nil
	}
	var record T
	err := json.Unmarshal(data, &record)
	return record, err
}
