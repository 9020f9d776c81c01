package apps

// populations covers variants, population genetics, association studies and trees.
var populations = []App{
	{
		Names:       []string{"gcta", "gcta64"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads", "--thread-num"},
		Manual:      "https://github.com/jianyangqt/gcta",
	},
	{
		Names:          []string{"bolt"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--numThreads"},
		DefaultThreads: 1,
	},
	{
		Names:  []string{"gemma"},
		Kind:   Threaded,
		Manual: "https://github.com/genetics-statistics/GEMMA",
	},
	{
		Names: []string{
			"ldsc.py", "munge_sumstats.py", "magma", "smr", "PRScs.py", "PRScsx.py", "step1_fitNULLGLMM.R",
			"step2_SPAtests.R", "gctb", "ldak", "flashpca", "emmax", "emmax-kin", "qctool", "snptest", "QTLtools",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"PRSice", "PRSice_linux", "PRSice.R"},
		Kind:        Threaded,
		ThreadFlags: []string{"--thread"},
	},
	{
		Names:       []string{"king", "minimac4"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpus"},
	},
	{
		Names: []string{"metal", "bgenix", "cat-bgen"},
		Kind:  Serial,
	},
	{
		Names:          []string{"pixy"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--n_cores"},
		DefaultThreads: 1,
		Manual:         "https://github.com/ksamuk/pixy",
	},
	{
		Names:          []string{"ngsRelate", "ngsrelate"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-p"},
		DefaultThreads: 4,
		Manual:         "https://github.com/ANGSD/NgsRelate",
	},
	{
		Names:       []string{"msmc2"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--nrThreads"},
		Manual:      "https://github.com/stschiff/msmc2",
	},
	{
		Names:       []string{"selscan"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
		Manual:      "https://github.com/szpiech/selscan",
	},
	{
		Names:          []string{"phase_common", "phase_rare", "phase_common_static", "phase_rare_static"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--thread"},
		DefaultThreads: 1,
		Manual:         "https://github.com/odelaneau/shapeit5",
	},
	{
		Names:       []string{"shapeit"},
		Kind:        Threaded,
		ThreadFlags: []string{"-T", "--thread"},
	},
	{
		Names:       []string{"eagle"},
		Kind:        Threaded,
		ThreadFlags: []string{"--numThreads"},
	},
	{
		Names:       []string{"smc++"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
	},
	{
		Names:       []string{"fsc26", "fsc27*", "fsc28", "fastsimcoal2"},
		Kind:        Threaded,
		ThreadFlags: []string{"-c", "--cores"},
	},
	{
		Names:       []string{"baypass", "g_baypass", "i_baypass", "bayescan"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads"},
	},
	{
		Names:          []string{"vcfanno"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-p"},
		DefaultThreads: 2,
		Manual:         "https://github.com/brentp/vcfanno",
	},
	{
		Names:  []string{"whatshap phase", "whatshap stats"},
		Kind:   Serial,
		Manual: "https://github.com/whatshap/whatshap",
	},
	{
		Names: []string{
			"thetaStat", "splitfa", "psmc_plot.pl", "vcfutils.pl", "realsfs2dadi.pl", "vcf2phylip.py", "structure",
			"PopLDdecay", "vt", "impute2", "vcf-sort", "vcf-query", "vcf-compare", "vcf-isec", "vcfrandomsample",
			"vcfcombine", "vcfbreakmulti", "vcfintersect",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"bam", "bam-readcount", "preseq", "mpileup2sync.pl", "fst-sliding.pl", "Variance-sliding.pl",
			"convert2annovar.pl",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"whatshap", "treemix", "qp3Pop", "qpDstat", "qpAdm", "qpGraph", "qpF4ratio", "ngsDist", "ngsF", "ngsF-HMM",
			"prune_graph", "winsfs", "gadma", "easySFS.py", "rfmix", "GLIMPSE2_*", "hap-ibd.jar", "pyrho", "SweeD",
			"RAiSD", "vk", "SnpSift", "SnpSift.jar", "table_annovar.pl", "annotate_variation.pl",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"configManta.py", "configureStrelkaGermlineWorkflow.py", "configureStrelkaSomaticWorkflow.py", "smoove",
			"lumpyexpress", "gridss", "cnvkit.py", "cnvnator", "lofreq", "graphtyper", "glnexus_cli",
			"freebayes-parallel", "somalier", "verifyBamID", "PyClone", "ExpansionHunter", "hap.py", "rtg",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"run_deepvariant"},
		Kind:        Threaded,
		ThreadFlags: []string{"--num_shards"},
		GPU:         MayUseGPU,
	},
	{
		Names: []string{"pbrun"},
		Kind:  Threaded,
		GPU:   NeedsGPU,
	},
	{
		Names:          []string{"iqtree3"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-T", "-nt", "--threads"},
		DefaultThreads: 1,
	},
	{
		Names:       []string{"iqtree-omp"},
		Kind:        Threaded,
		ThreadFlags: []string{"-nt"},
	},
	{
		Names:       []string{"modeltest-ng", "modeltest-ng-static"},
		Kind:        Threaded,
		ThreadFlags: []string{"-p", "--processes"},
	},
	{
		Names:       []string{"cafe5"},
		Kind:        Threaded,
		ThreadFlags: []string{"-c", "--cores"},
		Manual:      "https://github.com/hahnlab/CAFE5",
	},
	{
		Names:          []string{"mafft-linsi", "mafft-ginsi", "mafft-einsi", "linsi", "ginsi", "einsi"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--thread"},
		DefaultThreads: 1,
	},
	{
		// Version 5 is threaded, and has -align where version 3 has -in.
		Names: []string{"muscle -in"},
		Kind:  Serial,
	},
	{
		Names:       []string{"muscle"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads"},
	},
	{
		Names:       []string{"hybpiper"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpu"},
		Manual:      "https://github.com/mossmatters/HybPiper",
	},
	{
		Names:       []string{"phyluce_*"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
		Manual:      "https://github.com/faircloth-lab/phyluce",
	},
	{
		Names:       []string{"illumiprocessor"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
	},
	{
		Names:       []string{"astral4", "astral-pro", "astral-pro3", "wastral", "astral-hybrid"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--thread"},
	},
	{
		Names: []string{
			"astral", "astral.jar", "bpp", "run_pasta.py", "run_treeshrink.py", "macse", "macse.jar", "t_coffee",
			"famsa", "kalign", "phyml", "treePL", "treetime", "treeannotator", "logcombiner", "PartitionFinder.py",
			"PartitionFinderProtein.py", "AMAS.py", "clipkit", "phykit", "paup", "proteinortho", "captus",
			"VeryFastTree",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"pb_mpi", "mb-mpi", "rb-mpi", "HYPHYMPI", "iqtree-mpi", "iqtree2-mpi", "raxml-ng-mpi", "exabayes",
		},
		Kind: MPI,
	},
	{
		Names: []string{
			"pal2nal", "pal2nal.pl", "Gblocks", "catfasta2phyml.pl", "FASconCAT*", "seqret", "transeq", "getorf",
			"needle", "cap3",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"pxcat", "pxrr", "pxclsq", "pxs2phy", "nw_ed", "nw_reroot", "nw_prune", "nw_display", "nw_labels",
		},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names: []string{"ipyrad", "hyphy", "rb"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names:          []string{"raxmlHPC", "raxmlHPC-AVX", "raxmlHPC-AVX2", "raxmlHPC-SSE3"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-T"},
		DefaultThreads: 1,
	},
	{
		Names: []string{"mb_mpi"},
		Kind:  MPI,
	},
	{
		Names: []string{
			"Relate*", "glactools", "popStats", "wcFst", "pFst", "rohan", "pcangsd.py", "stacks-dist-extract",
			"clone_filter", "process_shortreads", "ngsPCA", "ngsStat", "ngsParalog", "fineRADstructure", "RADpainter",
			"finestructure", "ChromoPainterv2", "hapflk", "xpclr", "SweepFinder2", "ldhelmet", "GONE", "gone2",
			"currentNe", "easySFS",
		},
		Kind: Threaded,
	},
	{
		Names: []string{"ReLERNN_*", "popvae.py", "diploSHIC"},
		Kind:  Threaded,
		GPU:   MayUseGPU,
	},
}
