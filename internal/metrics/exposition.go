package metrics

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// exposition is Prometheus's text format. The client library would cost every start of the
// wrapper its registration of collectors and protobuf types.
type exposition struct {
	// families are in the order in which they began. The format wants each one's samples together.
	families []*family
	current  *family
	// cluster labels each sample, unless it is "".
	cluster string
}

type family struct {
	name string
	bytes.Buffer
}

func (p *exposition) writeTo(w io.Writer) error {
	for _, f := range p.families {
		if _, err := f.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

// family starts or resumes a gauge, or a counter if the name ends in _total.
func (p *exposition) family(name, help string) {
	name = "jobcoach_" + name
	if i := slices.IndexFunc(p.families, func(f *family) bool { return f.name == name }); i >= 0 {
		p.current = p.families[i]
		return
	}
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	p.current = &family{name: name}
	p.families = append(p.families, p.current)
	fmt.Fprintf(p.current, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

// sample takes each label's name and then its value.
func (p *exposition) sample(value float64, labels ...string) {
	if p.cluster != "" {
		labels = append([]string{"cluster", p.cluster}, labels...)
	}
	out := p.current
	out.WriteString(out.name)
	for i := 0; i < len(labels); i += 2 {
		before := ","
		if i == 0 {
			before = "{"
		}
		fmt.Fprintf(out, `%s%s="%s"`, before, labels[i], escaped(labels[i+1]))
	}
	if len(labels) > 0 {
		out.WriteByte('}')
	}
	fmt.Fprintln(out, "", strconv.FormatFloat(value, 'f', -1, 64))
}

func (p *exposition) single(name, help string, value float64) {
	p.family(name, help)
	p.sample(value)
}

// escaped takes visible text, which has no newline.
func escaped(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`)
}
