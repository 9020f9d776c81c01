package apps

// annotation covers the repeats, genes and functions of a genome.
var annotation = []App{
	{
		Names:          []string{"funannotate predict", "funannotate annotate", "funannotate mask", "funannotate compare"},
		Kind:           Threaded,
		ThreadFlags:    []string{"--cpus"},
		DefaultThreads: 2,
		Manual:         "https://github.com/nextgenusfs/funannotate",
	},
	{
		Names:       []string{"funannotate"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpus"},
	},
	{
		Names: []string{"funannotate sort"},
		Kind:  Serial,
	},
	{
		Names:       []string{"AAFTF"},
		Kind:        Threaded,
		ThreadFlags: []string{"-c", "--cpus"},
	},
	{
		Names:       []string{"maker"},
		Kind:        SelfLaunching,
		ThreadFlags: []string{"-cpus"},
		GPU:         MayUseGPU,
	},
	{
		Names:          []string{"EDTA.pl"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-t", "--threads"},
		DefaultThreads: 4,
		Manual:         "https://github.com/oushujun/EDTA",
	},
	{
		Names:       []string{"TEsorter"},
		Kind:        Threaded,
		ThreadFlags: []string{"-p", "--processors"},
		Manual:      "https://github.com/zhangrengang/TEsorter",
	},
	{
		Names:       []string{"LTR_retriever", "LTR_FINDER_parallel"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads"},
	},
	{
		Names: []string{
			"RepeatClassifier", "RepeatProteinMask", "earlGrey", "ltr_finder", "gt", "Red", "TRASH_run.sh",
			"ProcessRepeats",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"gmes_petap.pl"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
	},
	{
		Names:       []string{"galba.pl", "tRNAscan-SE", "prothint.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
	},
	{
		Names:       []string{"Launch_PASA_pipeline.pl", "EVidenceModeler", "Trinotate"},
		Kind:        Threaded,
		ThreadFlags: []string{"--CPU"},
	},
	{
		Names:       []string{"compleasm", "compleasm.py", "rnaQUAST.py", "lifton", "pharokka.py", "run_dbcan"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names:       []string{"run_BUSCO.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"-c", "--cpu"},
	},
	{
		Names:       []string{"antismash"},
		Kind:        Threaded,
		ThreadFlags: []string{"-c", "--cpus"},
	},
	{
		Names:       []string{"exec_annotation", "ITSx", "pfam_scan.pl"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpu"},
	},
	{
		Names:       []string{"DRAM.py", "DRAM-v.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
	},
	{
		Names: []string{"signalp", "signalp6", "deeploc2", "Helixer.py", "targetp"},
		Kind:  Threaded,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{"omamer", "omark", "EnTAP", "GeMoMa", "mikado", "portcullis", "tsebra.py", "hmmalign"},
		Kind:  Threaded,
	},
	{
		Names: []string{
			"tmhmm", "glimmerhmm", "gff3_merge", "fasta_merge", "maker2zff", "maker_map_ids", "map_gff_ids",
			"map_fasta_ids", "map_data_ids", "maker_functional_gff", "maker_functional_fasta", "ipr_update_gff",
			"fathom", "hmm-assembler.pl", "getAnnoFasta.pl", "cuffcompare", "cpgreport", "MCScanX", "MCScanX_h",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"agat_*", "buildSummary.pl", "rmOutToGFF3.pl", "buildRMLibFromEMBL.pl", "calcDivergenceFromAlign.pl",
			"createRepeatLandscape.pl",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"famdb.py", "gtf2bed", "gff2bed", "vcf2bed", "convert2bed", "bam2bed", "sam2bed", "gtfToGenePred",
			"genePredToBed", "genePredToGtf", "hmmpress", "hmmfetch", "cmpress", "esl-sfetch", "esl-reformat",
		},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names: []string{
			"gff3_file_to_proteins.pl", "gff3_file_to_bed.pl", "gff3_gene_prediction_file_validator.pl",
			"Exonerate_to_evm_gff3.pl", "cdna_alignment_orf_to_genome_orf.pl", "cufflinks_gtf_genome_to_cdna_fasta.pl",
			"cufflinks_gtf_to_alignment_gff3.pl", "gtf_genome_to_cdna_fasta.pl", "gtf_to_alignment_gff3.pl",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"TrinityStats.pl", "abundance_estimates_to_matrix.pl", "contig_ExN50_statistic.pl",
			"analyze_blastPlus_topHit_coverage.pl", "get_Trinity_gene_to_trans_map.pl",
			"get_longest_isoform_seq_per_trinity_gene.pl",
		},
		Kind: Serial,
	},
	{
		Names: []string{"run_DE_analysis.pl", "analyze_diff_expr.pl", "wgd", "circos"},
		Kind:  Threaded,
	},
	{
		Names: []string{
			"redmask.py", "RnammerTranscriptome.pl", "rnammer", "clinker", "bigscape", "bigscape.py", "jcvi", "mcl",
			"anchorwave", "progressiveMauve",
		},
		Kind: Threaded,
	},
}
