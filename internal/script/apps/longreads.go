package apps

// longReads covers Nanopore and PacBio reads, and what is built from them.
var longReads = []App{
	{
		Names:  []string{"filtlong"},
		Kind:   Serial,
		Manual: "man filtlong",
	},
	{
		Names:  []string{"NanoFilt"},
		Kind:   Serial,
		Manual: "man NanoFilt",
	},
	{
		Names:       []string{"chopper"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		Manual:      "https://github.com/wdecoster/chopper/blob/HEAD/README.md",
	},
	{
		Names:          []string{"NanoPlot"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 4,
		Manual:         "https://github.com/wdecoster/NanoPlot/blob/HEAD/nanoplot/utils.py",
	},
	{
		Names:       []string{"porechop"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		Manual:      "man porechop",
	},
	{
		Names:          []string{"ngmlr"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 1,
		Manual:         "man ngmlr",
	},
	{
		Names:       []string{"winnowmap"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t"},
		Manual:      "https://github.com/marbl/Winnowmap/blob/HEAD/src/main.c",
	},
	{
		Names:       []string{"sniffles"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		Manual:      "man sniffles",
	},
	{
		Names:          []string{"cuteSV"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 16,
		Manual:         "man cuteSV",
	},
	{
		Names:       []string{"nanopolish"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		Manual:      "Debian 12's package nanopolish",
	},
	{
		Names:       []string{"medaka_consensus"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t"},
		GPU:         MayUseGPU,
		Manual:      "https://github.com/nanoporetech/medaka/blob/HEAD/scripts/medaka_consensus",
	},
	{
		Names:          []string{"wtdbg2", "wtpoa-cns"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t"},
		DefaultThreads: 4,
		Manual:         "man wtdbg2, man wtpoa-cns",
	},
	{
		Names:  []string{"purge_dups", "pbcstat"},
		Kind:   Serial,
		Manual: "https://github.com/dfguan/purge_dups/blob/HEAD/src/makefile",
	},
	{
		Names:  []string{"calcuts", "split_fa", "get_seqs"},
		Kind:   Serial,
		Quick:  true,
		Manual: "https://github.com/dfguan/purge_dups/blob/HEAD/src/makefile",
	},
	{
		Names:          []string{"ragtag.py scaffold", "ragtag.py correct", "ragtag.py patch"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t"},
		DefaultThreads: 1,
		OpenFlags:      []string{"--mm2-params", "--unimap-params", "--nucmer-params"},
		Manual:         "https://github.com/malonge/RagTag/blob/HEAD/ragtag_scaffold.py",
	},
}
