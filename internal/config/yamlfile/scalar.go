package yamlfile

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func isScalar(v reflect.Value) bool {
	_, readsText := v.Addr().Interface().(encoding.TextUnmarshaler)
	return readsText || v.Kind() != reflect.Struct && v.Kind() != reflect.Map && v.Kind() != reflect.Slice
}

func (d *decoder) scalar(node ast.Node, into reflect.Value, key string, tag reflect.StructTag) error {
	if _, ok := node.(ast.ScalarNode); !ok {
		return d.fail(node, key, "expected one value; quote it if it holds a colon or brackets")
	}
	written := node.GetToken().Value
	if block, ok := node.(*ast.LiteralNode); ok {
		written = strings.TrimSpace(block.Value.Value)
	}
	if tag.Get("path") != "" {
		written = Beside(d.path, written)
	}
	err := set(into, written, tag)
	if err == nil {
		err = d.check(into)
	}
	if kind := tag.Get("name"); kind != "" && err == nil {
		err = d.checkNameAt(node, written, kind)
	}
	if err != nil {
		return d.fail(node, key, "cannot be %q; %v", text.Clip(hidePassword(written), 60), err)
	}
	return nil
}

func hidePassword(written string) string {
	if scheme, rest, isURL := strings.Cut(written, "://"); isURL && strings.Contains(rest, "@") {
		return scheme + "://…" + rest[strings.LastIndexByte(rest, '@'):]
	}
	return written
}

func set(into reflect.Value, written string, tag reflect.StructTag) (err error) {
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(written))
	case *time.Duration:
		if shortest := tag.Get("retention"); shortest != "" {
			*target, err = retention(written, shortest)
		} else {
			*target, err = duration(written)
		}
	case *job.Bytes:
		*target, err = job.ParseBytes(written)
	case *bool:
		value, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(written)]
		*target = value
		if !ok {
			err = errors.New("use true or false")
		}
	case *float64:
		*target, err = number(written, tag, "a number")
	case *int:
		var n float64
		n, err = number(written, tag, "a whole number")
		if n != math.Trunc(n) {
			err = errors.New("use a whole number")
		}
		*target = int(n)
	default:
		into.SetString(written)
	}
	return err
}

func number(written string, tag reflect.StructTag, kind string) (float64, error) {
	least, _ := strconv.ParseFloat(tag.Get("min"), 64)
	most, _ := strconv.ParseFloat(cmp.Or(tag.Get("max"), "1e9"), 64)
	if n, err := strconv.ParseFloat(written, 64); err == nil && n >= least && n <= most {
		return n, nil
	}
	if tag.Get("max") != "" {
		return 0, fmt.Errorf("use %s from %g to %g", kind, least, most)
	}
	return 0, fmt.Errorf("use %s from %g up", kind, least)
}

// duration adds days to Go's own units.
func duration(written string) (time.Duration, error) {
	var total time.Duration
	rest := written
	if days, after, found := strings.Cut(written, "d"); found {
		if n, err := strconv.ParseUint(days, 10, 15); err == nil {
			total = time.Duration(n) * 24 * time.Hour
			rest = cmp.Or(after, "0")
		}
	}
	const longest = 100 * 365 * 24 * time.Hour
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 || d > longest {
		return 0, errors.New("write a length of time with its unit, such as 30m, 2h or 7d")
	}
	return total + d, nil
}

// retention refuses a period that looks like a slip, since records would be lost for good.
// Zero stands for the default.
func retention(written, shortest string) (time.Duration, error) {
	const advice = "write it in days, such as 730d for two years"
	period, err := duration(written)
	least, _ := duration(shortest)
	hasLargeUnit := strings.ContainsAny(written, "dh")
	switch {
	case err != nil:
		return 0, errors.New(advice)
	case period == 0:
		return 0, nil
	case period >= least && hasLargeUnit:
		return period, nil
	case strings.HasSuffix(written, "m"):
		return 0, errors.New("m means minutes, not months; " + advice)
	}
	return 0, fmt.Errorf("records would be deleted after %s; %s", job.Seconds(period.Seconds()), advice)
}
