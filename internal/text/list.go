package text

import "strings"

// InList reports whether a word or phrase is in a list of words that has a space at each end.
func InList(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }
