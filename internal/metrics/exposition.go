package metrics

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// exposition is Prometheus's text format. The client library would cost every start of the
// wrapper its registration of collectors and protobuf types.
type exposition struct {
	bytes.Buffer
	// name is that of the current family.
	name string
}

// family starts a gauge, or a counter if the name ends in _total.
func (p *exposition) family(name, help string) {
	kind := "gauge"
	p.name = "jobcoach_" + name
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(p, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", p.name, help, kind)
}

// sample takes each label's name and then its value.
func (p *exposition) sample(value float64, labels ...string) {
	p.WriteString(p.name)
	for i := 0; i < len(labels); i += 2 {
		before := ","
		if i == 0 {
			before = "{"
		}
		fmt.Fprintf(p, `%s%s="%s"`, before, labels[i], escaped(labels[i+1]))
	}
	if len(labels) > 0 {
		p.WriteByte('}')
	}
	fmt.Fprintln(p, "", strconv.FormatFloat(value, 'f', -1, 64))
}

func (p *exposition) single(name, help string, value float64) {
	p.family(name, help)
	p.sample(value)
}

// escaped takes visible text, which has no newline.
func escaped(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`)
}
