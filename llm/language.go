package llm

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// Language has a code, an English name and a native name.
type Language struct{ Code, Name, Own string }

// Languages is a closed list, since a user's choice goes into the model's instructions.
var Languages = []Language{
	{"ar", "Arabic", "العربية"}, {"bn", "Bengali", "বাংলা"}, {"bg", "Bulgarian", "Български"}, {"ca", "Catalan", "Català"},
	{"zh", "Chinese", "中文"}, {"hr", "Croatian", "Hrvatski"}, {"cs", "Czech", "Čeština"}, {"da", "Danish", "Dansk"},
	{"nl", "Dutch", "Nederlands"}, {"en", "English", "English"}, {"et", "Estonian", "Eesti"}, {"fi", "Finnish", "Suomi"},
	{"fr", "French", "Français"}, {"de", "German", "Deutsch"}, {"el", "Greek", "Ελληνικά"}, {"he", "Hebrew", "עברית"},
	{"hi", "Hindi", "हिन्दी"}, {"hu", "Hungarian", "Magyar"}, {"id", "Indonesian", "Bahasa Indonesia"}, {"it", "Italian", "Italiano"},
	{"ja", "Japanese", "日本語"}, {"ko", "Korean", "한국어"}, {"no", "Norwegian", "Norsk"}, {"fa", "Persian", "فارسی"},
	{"pl", "Polish", "Polski"}, {"pt", "Portuguese", "Português"}, {"ro", "Romanian", "Română"}, {"ru", "Russian", "Русский"},
	{"sr", "Serbian", "Српски"}, {"sk", "Slovak", "Slovenčina"}, {"sl", "Slovenian", "Slovenščina"}, {"es", "Spanish", "Español"},
	{"sv", "Swedish", "Svenska"}, {"ta", "Tamil", "தமிழ்"}, {"th", "Thai", "ไทย"}, {"tr", "Turkish", "Türkçe"},
	{"uk", "Ukrainian", "Українська"}, {"ur", "Urdu", "اردو"}, {"vi", "Vietnamese", "Tiếng Việt"},
}

// FindLanguage finds one by either name, or by a code such as de or pt_BR. For "" and
// "default" it returns the zero value.
func FindLanguage(written string) (Language, error) {
	written = strings.TrimSpace(written)
	if written == "" || strings.EqualFold(written, "default") {
		return Language{}, nil
	}
	code, _, _ := strings.Cut(strings.ReplaceAll(written, "_", "-"), "-")
	var names []string
	for _, l := range Languages {
		if strings.EqualFold(code, l.Code) || strings.EqualFold(written, l.Name) || strings.EqualFold(written, l.Own) {
			return l, nil
		}
		names = append(names, strings.ToLower(l.Name))
	}
	if near, ok := text.Nearest(strings.ToLower(written), names); ok {
		return Language{}, fmt.Errorf("%q is not a language that is offered; did you mean %s?", written, near)
	}
	return Language{}, fmt.Errorf("%q is not a language that is offered; give a name or a code, such as German or de", text.Clip(written, 40))
}
