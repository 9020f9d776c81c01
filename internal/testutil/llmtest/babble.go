package llmtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// The babble model is a llama of one small block with random weights.
const (
	width       = 64
	feedForward = 128
	endToken    = 2
)

// GGUF's kinds of token.
const (
	normalToken  = 1
	unknownToken = 2
	controlToken = 3
	userToken    = 4
	byteToken    = 6
)

// groundless is advice for a guard to refuse.
const groundless = "the job your use request memory node partition walltime because should sbatch qsub srun module load " +
	"#SBATCH #PBS --mem=900G --gres=gpu:64 --time=99:00:00 --no-such-flag 42% 512GB <b> </b> ``` **"

// chatTemplate is ChatML, from which llama-server derives its grammar of tool calls. The
// opening marker is one token, or chance would almost never start a call.
const chatTemplate = `{%- if tools -%}
{{- '<|im_start|>system\n<tools>\n' -}}
{%- for t in tools -%}{{- (t | tojson) + '\n' -}}{%- endfor -%}
{{- '</tools><|im_end|>\n' -}}
{%- endif -%}
{%- for m in messages -%}
{{- '<|im_start|>' + m.role + '\n' + (m.content or '') -}}
{%- for c in m.tool_calls or [] -%}
{{- '<tool_call>{"name": "' + c.function.name + '", "arguments": ' -}}
{{- c.function.arguments if c.function.arguments is string else c.function.arguments | tojson -}}
{{- '}</tool_call>' -}}
{%- endfor -%}
{{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\n' -}}{%- endif -%}`

type token struct {
	text string
	kind int32
	bias float32
}

func vocabulary() []token {
	const never = -30
	tokens := []token{
		{"<unk>", unknownToken, never}, {"<s>", controlToken, never}, {"<|im_end|>", controlToken, 1.5},
		{"<|im_start|>", controlToken, never}, {"<tool_call>", userToken, 2.5}, {"</tool_call>", userToken, 3},
	}
	// Bytes let any prompt be read. They are never written, so replies are valid UTF-8.
	for b := range 256 {
		tokens = append(tokens, token{fmt.Sprintf("<0x%02X>", b), byteToken, never})
		if b == '\n' {
			tokens[len(tokens)-1].bias = 0
		}
	}
	// Closers are favoured, so that calls end. A lone < would hide the marker from the grammar.
	bias := map[rune]float32{'"': 3, '}': 3, ']': 3, ',': 2, '<': never}
	for c := '!'; c <= '~'; c++ {
		tokens = append(tokens, token{string(c), normalToken, bias[c]})
	}
	tokens = append(tokens, token{"▁", normalToken, 0})
	for word := range strings.FieldsSeq(groundless) {
		tokens = append(tokens, token{"▁" + word, normalToken, 2})
	}
	return tokens
}

func weights(tokens []token) []tensor {
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(n int, scale float64) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.NormFloat64() * scale)
		}
		return values
	}
	// The first dimension of every embedding is constant, so that of the output acts as a bias.
	embedding := noise(width*len(tokens), 1)
	output := noise(width*len(tokens), 0.15)
	for i, t := range tokens {
		embedding[i*width] = 8
		output[i*width] = t.bias / 5.7
	}
	all := []tensor{{"token_embd", []int{width, len(tokens)}, embedding}, {"output", []int{width, len(tokens)}, output}}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		all = append(all, tensor{name, []int{width}, slices.Repeat([]float32{1}, width)})
	}
	matrix := func(name string, in, out int) {
		all = append(all, tensor{"blk.0." + name, []int{in, out}, noise(in*out, 0.05)})
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output"} {
		matrix(name, width, width)
	}
	matrix("ffn_gate", width, feedForward)
	matrix("ffn_up", width, feedForward)
	matrix("ffn_down", feedForward, width)
	return all
}

func babbleModel() []byte {
	tokens := vocabulary()
	var texts []string
	var kinds []int32
	for _, t := range tokens {
		texts = append(texts, t.text)
		kinds = append(kinds, t.kind)
	}
	return gguf(map[string]any{
		"general.architecture":                   "llama",
		"general.name":                           "babble",
		"llama.context_length":                   uint32(32768),
		"llama.embedding_length":                 uint32(width),
		"llama.feed_forward_length":              uint32(feedForward),
		"llama.block_count":                      uint32(1),
		"llama.attention.head_count":             uint32(2),
		"llama.attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.ggml.model":                   "llama",
		"tokenizer.ggml.tokens":                  texts,
		"tokenizer.ggml.token_type":              kinds,
		"tokenizer.ggml.scores":                  make([]float32, len(tokens)),
		"tokenizer.ggml.eos_token_id":            uint32(endToken),
		// An added space would not match the grammar's copy of the reply's start.
		"tokenizer.ggml.add_space_prefix": false,
		"tokenizer.chat_template":         chatTemplate,
	}, weights(tokens))
}
