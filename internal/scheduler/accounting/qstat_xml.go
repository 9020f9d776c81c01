package accounting

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readQstatXML reads Torque's qstat -x, which is all on one line. Each job is
// parsed by itself, so that a bad one spoils no other.
func readQstatXML(s *source) {
	var record pendingRecord
	read := func(content []byte) error {
		attributes, err := xmlAttributes(content)
		if err != nil {
			return err
		}
		return s.deliverSaved(attributes["Job_Id"], attributes)
	}
	for s.line++; s.stopped == nil; {
		part, err := s.readThrough('>')
		s.line += strings.Count(part, string(s.newline))
		switch {
		case errors.Is(err, errTooLong):
			s.skip(s.line, err)
			record.line = 0
		case errors.Is(err, io.EOF) && record.line > 0:
			s.failure = io.ErrUnexpectedEOF
			return
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			s.failure = err
			return
		case strings.HasSuffix(part, "<Job>"):
			s.finish(&record, read)
			record.begin(s.line)
			record.add("<Job>")
		default:
			record.add(part)
			if strings.HasSuffix(part, "</Job>") {
				s.finish(&record, read)
			}
		}
	}
}

type xmlElement struct {
	XMLName  xml.Name
	Text     string       `xml:",chardata"`
	Children []xmlElement `xml:",any"`
}

func xmlAttributes(content []byte) (map[string]string, error) {
	var root xmlElement
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(content, []byte("\ufffd"))))
	decoder.Strict = false
	if err := decoder.Decode(&root); err != nil {
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg) // its line counts from the job's start
		}
		return nil, fmt.Errorf("the job is not valid XML: %w", err)
	}
	attributes := map[string]string{}
	for _, e := range root.Children {
		attributes[e.XMLName.Local] = strings.TrimSpace(e.Text)
		for _, member := range e.Children {
			attributes[e.XMLName.Local+"."+member.XMLName.Local] = strings.TrimSpace(member.Text)
		}
	}
	return attributes, nil
}
