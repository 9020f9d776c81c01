package locale

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/llm"
)

func TestEveryLanguageHasItsUnitsAndNumbers(t *testing.T) {
	require.Len(t, All(), len(llm.Languages))
	for _, offered := range llm.Languages {
		l := Of(offered.Code)
		require.Equal(t, offered.Code, l.Code)
		for _, unit := range Units {
			assert.Contains(t, []int{1, len(l.forms)}, len(l.nouns[unit]), "%s: %s", l.Code, unit)
		}
		values := map[float64]bool{}
		for _, value := range l.numbers {
			values[value] = true
		}
		assert.True(t, values[2] && values[10] && values[100] && values[1000], l.Code)
		assert.Equal(t, l.Code, Detect(strings.Join(l.common, " "), "en").Code)
		if l.Code != "en" {
			assert.NotRegexp(t, `core-hours|cores|GPU-hours|[#\x{a0}\p{Cf}]|%!`, l.Write("16 cores, 1,259 core-hours, 3 GPU-hours, 6%, line 3", ""), l.Code)
		}
	}
}

func TestFiguresAreWrittenInTheLanguage(t *testing.T) {
	for _, c := range [][3]string{
		{"de", "1,259 core-hours", "1.259 Kernstunden"}, {"de", "1 core", "1 Kern"}, {"de", "1.0 cores", "1,0 Kerne"}, {"de", "5 h 3 min", "5 Std. 3 Min."},
		{"de", "over 6.1 GiB", "> 6,1 GiB"}, {"de", "6%", "6 %"}, {"de", "line 3", "Zeile 3"}, {"de", "from 2026-12-01 to 2026-12-31", "2026-12-01 – 2026-12-31"},
		{"fr", "18,617 GiB-hours", "18 617 Gio-heures"}, {"fr", "1.5 cores", "1,5 cœur"}, {"es", "2 d", "2 días"}, {"es", "48 runs", "48 ejecuciones"},
		{"ru", "21 cores", "21 ядро"}, {"ru", "16 cores", "16 ядер"}, {"ru", "2.5 cores", "2,5 ядра"}, {"pl", "22 jobs", "22 zadania"}, {"no", "1 core", "1 kjerne"},
		{"ja", "8 h 23 min", "8時間 23分"}, {"zh", "1,000 tasks", "1,000 个任务"}, {"tr", "6%", "%6"}, {"en", "over 1.0 cores", "over 1.0 cores"},
	} {
		assert.Equal(t, c[2], Of(c[0]).Write(c[1], ""))
	}
	assert.Equal(t, "16 Kernen", Of("de").Write("16 cores", "nur einen von "))
}

func TestDetect(t *testing.T) {
	for code, sentence := range map[string]string{
		"en": "It used only a few of its cores.", "de": "Auftrag wurde neu gestartet.", "es": "Tu trabajo usó solo una parte.", "pt": "O seu job usou apenas uma parte.",
		"fr": "Votre job a utilisé peu de mémoire.", "it": "Il tuo job ha usato poca memoria.", "nl": "Je job gebruikte weinig geheugen.", "uk": "Ваше завдання використало лише частину.",
		"ru": "Ваше задание использовало только часть.", "ja": "ジョブは失敗しました。", "zh": "作业用 torchrun 启动失败。", "fa": "کار شما از حافظه استفاده کرد",
	} {
		assert.Equal(t, code, Detect(sentence, "sv").Code, sentence)
	}
	assert.Equal(t, "sv", Detect("OK", "sv").Code)
}

func TestNumberWords(t *testing.T) {
	for _, c := range []struct {
		code, word string
		want       float64
	}{
		{"de", "vierundsechzig", 64}, {"de", "zweihundertsechsundfünfzig", 256}, {"it", "sessantaquattro", 64}, {"nl", "tweeëndertig", 32}, {"es", "veinticuatro", 24},
		{"zh", "一百二十八", 128}, {"ja", "三万五千", 35000}, {"th", "หกสิบสี่", 64}, {"hu", "tizenhat", 16}, {"ko", "열여섯", 16}, {"de", "achtung", 0},
	} {
		l := Of(c.code)
		assert.Equal(t, c.want, l.Value(l.Parts(c.word)), c.word)
	}
}
