package config

import (
	"errors"
	"strconv"
	"strings"
)

// Predict is the predict section of the settings.
type Predict struct {
	Risk Risk `yaml:"risk"`
}

// Risk is the accepted chance that a suggestion falls short. Zero is the default.
type Risk float64

// UnmarshalText reads "5%", "0.05" or "default".
func (r *Risk) UnmarshalText(text []byte) error {
	const boldest = 0.3
	number, percent := strings.CutSuffix(string(text), "%")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		n /= 100
	}
	*r = Risk(n)
	if string(text) != "default" && (err != nil || !(n > 0 && n <= boldest)) {
		return errors.New("write a chance above 0 and up to 30%, such as 5%")
	}
	return nil
}
