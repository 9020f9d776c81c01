package apps

// metagenomes covers binning, and the naming and typing of microbes and viruses.
var metagenomes = []App{
	{
		Names:          []string{"run_MaxBin.pl"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-thread"},
		DefaultThreads: 1,
	},
	{
		Names:          []string{"concoct"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 1,
		Manual:         "https://github.com/BinPro/CONCOCT",
	},
	{
		Names: []string{
			"cut_up_fasta.py", "concoct_coverage_table.py", "merge_cutup_clustering.py", "extract_fasta_bins.py",
			"Fasta_to_Contig2Bin.sh", "Fasta_to_Scaffolds2Bin.sh",
		},
		Kind: Serial,
	},
	{
		Names:          []string{"DAS_Tool"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 1,
		Manual:         "https://github.com/cmks/DAS_Tool",
	},
	{
		Names:       []string{"metawrap", "metaWRAP"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t"},
		Manual:      "https://github.com/bxlab/metaWRAP",
	},
	{
		Names:          []string{"inStrain profile", "inStrain compare"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-p", "--processes"},
		DefaultThreads: 6,
		Manual:         "https://github.com/MrOlm/inStrain",
	},
	{
		Names:          []string{"kaiju", "kaiju-multi"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-z"},
		DefaultThreads: 1,
		Manual:         "https://github.com/bioinformatics-centre/kaiju",
	},
	{
		Names: []string{
			"kaiju2table", "kaiju2krona", "kaiju-addTaxonNames", "kreport2mpa.py", "kreport2krona.py", "combine_mpa.py",
			"combine_kreports.py", "extract_kraken_reads.py", "kraken-biom", "centrifuge-kreport",
			"centrifuger-kreport", "centrifuger-quant", "ktImportText", "ktImportTaxonomy", "merge_metaphlan_tables.py",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"humann_join_tables", "humann_renorm_table", "humann_regroup_table", "humann_rename_table",
			"humann_split_stratified_table", "humann_databases", "kneaddata_database", "kneaddata_read_count_table",
			"download_eggnog_data.py",
		},
		Kind: Serial,
	},
	{
		Names:       []string{"SemiBin", "SemiBin2"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads", "-p", "--processes"},
		GPU:         MayUseGPU,
	},
	{
		Names:       []string{"vamb"},
		Kind:        Threaded,
		ThreadFlags: []string{"-p"},
		GPU:         MayUseGPU,
	},
	{
		Names:       []string{"genomad"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		GPU:         MayUseGPU,
	},
	{
		Names: []string{
			"metabat", "checkv", "gunc", "metaeuk", "hostile", "singlem", "skani", "sylph", "centrifuger",
			"centrifuger-build",
		},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names:          []string{"panaroo"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 1,
		Manual:         "https://github.com/gtonkinhill/panaroo",
	},
	{
		Names:          []string{"mlst"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--threads"},
		DefaultThreads: 1,
		Manual:         "https://github.com/tseemann/mlst",
	},
	{
		Names:       []string{"amrfinder"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
		Manual:      "https://github.com/ncbi/amr",
	},
	{
		Names:          []string{"breseq"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-j", "--num-processors"},
		DefaultThreads: 1,
		Manual:         "https://github.com/barricklab/breseq",
	},
	{
		Names:       []string{"k2", "kraken", "krakenuniq", "kraken2-inspect", "humann2", "humann3", "metaphlan2.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
	},
	{
		Names:       []string{"taxonkit"},
		Kind:        Threaded,
		ThreadFlags: []string{"-j", "--threads"},
	},
	{
		Names:       []string{"virsorter"},
		Kind:        Threaded,
		ThreadFlags: []string{"-j", "--jobs"},
	},
	{
		Names:       []string{"rgi"},
		Kind:        Threaded,
		ThreadFlags: []string{"-n", "--num_threads"},
	},
	{
		Names:       []string{"phylophlan", "strainphlan"},
		Kind:        Threaded,
		ThreadFlags: []string{"--nproc"},
	},
	{
		Names:       []string{"ribodetector", "ribodetector_cpu"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
		GPU:         MayUseGPU,
	},
	{
		Names:       []string{"usearch"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads"},
	},
	{
		Names:       []string{"anvi-*"},
		Kind:        Threaded,
		ThreadFlags: []string{"-T", "--num-threads"},
	},
	{
		Names: []string{
			"qiime", "mothur", "biom", "picrust2_pipeline.py", "inStrain", "mash", "sourmash", "Binning_refiner",
			"runMetaBat.sh", "VIBRANT_run.py", "vcontact2", "iphop", "CAT", "CAT_pack", "motus", "nonpareil", "kma",
			"kleborate", "mob_recon", "staramr", "snippy-core", "snp-dists", "parsnp", "ppanggolin", "gdtools",
			"rma2info", "malt-run", "daa2rma", "pangolin", "nextclade", "freyja", "deeparg", "GToTree", "Maaslin2.R",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"fairy"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{
			"phyloFlash.pl", "deconseq.pl", "kaijuReport", "addTaxonNames", "centrifuge-download", "binsanity",
			"Binsanity", "run_metabinner.sh", "magpurify", "refinem", "comparem", "METABOLIC-G.pl", "MicrobeAnnotator",
			"metaxa2", "seqscreen", "emu", "amptk",
		},
		Kind: Threaded,
	},
}
