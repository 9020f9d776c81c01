package apps

// scaffolding covers the steps around an assembly: k-mers, polishing, scaffolds and checks.
var scaffolding = []App{
	{
		Names:  []string{"yahs"},
		Kind:   Serial,
		Manual: "https://github.com/c-zhou/yahs",
	},
	{
		Names:          []string{"raven"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 1,
		GPU:            MayUseGPU,
		Manual:         "https://github.com/lbcb-sci/raven",
	},
	{
		Names:          []string{"syri"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--nc"},
		DefaultThreads: 1,
		Manual:         "https://github.com/schneebergerlab/syri",
	},
	{
		Names: []string{"verkko", "masurca", "nextDenovo", "nextPolish", "juicer.sh", "HiC-Pro", "run_purge_dups.py"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names:       []string{"shasta"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
	},
	{
		Names: []string{
			"redundans.py", "mitohifi.py", "NextPolish2", "nextPolish2", "ragoo.py", "autocycler", "trycycler",
			"plassembler", "hybracter", "oatk", "ntLink",
		},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names:       []string{"purge_haplotigs"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "-threads"},
	},
	{
		Names:       []string{"tgsgapcloser"},
		Kind:        Threaded,
		ThreadFlags: []string{"--thread"},
	},
	{
		Names:       []string{"shovill", "dragonflye"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpus"},
	},
	{
		Names:       []string{"skesa"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
	},
	{
		Names:       []string{"meryl"},
		Kind:        Threaded,
		ThreadFlags: []string{"threads="},
	},
	{
		Names:       []string{"kmc"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t"},
	},
	{
		Names:       []string{"jellyfish", "kat", "smudgeplot.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{
			"merqury.sh", "FastK", "Histex", "kmc_tools", "kmc_dump", "kmergenie", "genomescope2", "genomescope.R",
			"gfastats", "DiscovarDeNovo", "greenhill", "platanus", "juicer", "juicer_tools.jar", "run-asm-pipeline.sh",
			"run-assembly-visualizer.sh", "PretextMap", "PretextSnapshot",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"blobtools", "blobtk", "btk", "tidk", "srf", "run_fcsadaptor.sh", "fcs.py", "polypolish", "polca.sh",
			"inspector.py", "plotsr", "ragtag.py", "Bandage", "mitos", "runmitos.py", "mitoz", "NOVOPlasty*", "haphic",
			"chromap", "pairtools", "cooler", "hicBuildMatrix",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"mummerplot", "dnadiff", "promer", "mummer", "show-tiling", "assembly-stats", "gfatools",
			"two_read_bam_combiner.pl", "filter_five_end.pl", "paftools.js", "maf-convert", "axtChain", "chainNet",
			"chainSort", "chainMergeSort", "chainPreNet", "netChainSubset", "netSyntenic", "netToAxt", "axtToMaf",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"faSplit", "faSize", "faSomeRecords", "faFilter", "twoBitToFa", "twoBitInfo", "fastasplit", "bedToBigBed",
			"bigWigToBedGraph", "bigWigToWig", "wigToBigWig", "bigBedToBed", "bigWigAverageOverBed", "bigWigMerge",
			"bedSort", "bedClip", "fetchChromSizes",
		},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names:       []string{"wfmash", "minigraph", "pggb", "odgi", "vg", "seqwish", "mashmap"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{"cactus", "cactus-pangenome"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names:       []string{"pbmm2", "ccs", "lima", "isoseq", "isoseq3", "pbindex", "bam2fastq", "bam2fasta", "pbsv"},
		Kind:        Threaded,
		ThreadFlags: []string{"-j", "--num-threads"},
	},
	{
		Names:       []string{"modkit"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		Manual:      "https://github.com/nanoporetech/modkit",
	},
	{
		Names:       []string{"NanoStat", "NanoComp", "porechop_abi", "slow5tools", "isoquant.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{
			"dorado", "medaka", "medaka_variant", "medaka_haploid_variant", "bonito", "buttery-eel", "f5c",
			"guppy_barcoder", "run_clair3.sh", "deepconsensus",
		},
		Kind: Threaded,
		GPU:  MayUseGPU,
	},
	{
		Names: []string{
			"pod5", "pycoQC", "nanoq", "rasusa", "flair", "svim", "SURVIVOR", "truvari", "jasmine",
			"hifiadapterfilt.sh", "pbadapterfilt.sh",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"hapog"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{
			"juicer_tools", "kmerfreq", "gce", "scgid", "halLiftover", "hal2fasta", "halSnps", "halStats", "hal2maf",
			"quickmerge", "merge_wrapper.py", "arcs-make", "tigmint-make", "quartet.py", "fasta-splitter",
			"fastq-filter", "minimus2", "circlator", "sga",
		},
		Kind: Threaded,
	},
	{
		Names: []string{"blobtools create", "blobtools add", "blobtools filter", "blobtools taxify", "blobtools plot"},
		Kind:  Serial,
	},
}
