package apps

import "jobcoach/internal/job"

// expression covers RNA, single cells and chromatin.
var expression = []App{
	{
		Names:         []string{"cellranger-atac", "cellranger-arc", "spaceranger", "xeniumranger", "longranger", "supernova"},
		Kind:          SelfLaunching,
		ThreadFlags:   []string{"--localcores"},
		MemoryFlags:   []string{"--localmem"},
		MemoryUnit:    job.GiB,
		MemoryIsTotal: true,
		GPU:           MayUseGPU,
	},
	{
		Names:  []string{"velocyto"},
		Kind:   Threaded,
		Manual: "https://github.com/velocyto-team/velocyto.py",
	},
	{
		Names: []string{"cellbender"},
		Kind:  Threaded,
		GPU:   MayUseGPU,
	},
	{
		Names:          []string{"findMotifsGenome.pl"},
		Kind:           Threaded,
		ThreadFlags:    []string{"-p"},
		DefaultThreads: 1,
	},
	{
		Names:       []string{"annotatePeaks.pl"},
		Kind:        Threaded,
		ThreadFlags: []string{"-cpu"},
	},
	{
		Names: []string{
			"makeTagDirectory", "findPeaks", "mergePeaks", "makeUCSCfile", "fimo", "tomtom", "ame", "streme", "dreme",
			"centrimo", "idr",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"infer_experiment.py", "geneBody_coverage.py", "read_distribution.py", "junction_annotation.py",
			"junction_saturation.py", "inner_distance.py", "bam_stat.py", "tin.py", "prepDE.py", "prepDE.py3",
			"hisat2_extract_splice_sites.py", "hisat2_extract_exons.py", "dexseq_count.py", "regtools", "TEcount",
			"TEtranscripts",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"deduplicate_bismark", "bismark2bedGraph", "coverage2cytosine", "bismark2report", "bismark2summary",
			"rsem-generate-data-matrix",
		},
		Kind: Serial,
	},
	{
		Names:       []string{"rmats.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"--nthread"},
	},
	{
		Names:       []string{"kb"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t"},
	},
	{
		Names:       []string{"alevin-fry", "simpleaf", "souporcell_pipeline.py", "biscuit", "bwameth.py"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names:       []string{"cellsnp-lite", "vireo"},
		Kind:        Threaded,
		ThreadFlags: []string{"-p", "--nproc"},
	},
	{
		Names:       []string{"MethylDackel"},
		Kind:        Threaded,
		ThreadFlags: []string{"-@"},
	},
	{
		Names:       []string{"TOBIAS"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cores"},
	},
	{
		Names:       []string{"pyscenic"},
		Kind:        Threaded,
		ThreadFlags: []string{"--num_workers"},
	},
	{
		Names:       []string{"split-pipe"},
		Kind:        Threaded,
		ThreadFlags: []string{"--nthreads"},
	},
	{
		Names:       []string{"STAR-Fusion"},
		Kind:        Threaded,
		ThreadFlags: []string{"--CPU"},
	},
	{
		Names:       []string{"fastq_screen"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
	},
	{
		Names:       []string{"qualimap"},
		Kind:        Threaded,
		ThreadFlags: []string{"-nt"},
	},
	{
		Names: []string{
			"arriba", "suppa.py", "majiq", "mixcr", "bcl2fastq", "bcl-convert", "miRDeep2.pl", "ShortStack",
			"transrate", "gmap_build", "bowtie2-inspect", "hisat2-inspect", "igvtools", "macs", "epic2", "CRISPResso",
			"mageck", "seqfu", "prinseq-lite.pl", "falco", "pandaseq",
		},
		Kind: Threaded,
	},
	{
		Names:       []string{"pear"},
		Kind:        Threaded,
		ThreadFlags: []string{"-j", "--threads"},
	},
	{
		Names:       []string{"flash2", "strobealign"},
		Kind:        Threaded,
		ThreadFlags: []string{"-t", "--threads"},
	},
	{
		Names: []string{
			"reformat.sh", "repair.sh", "clumpify.sh", "bbwrap.sh", "bbmask.sh", "pileup.sh", "stats.sh",
			"statswrapper.sh", "readlength.sh", "sortbyname.sh", "filterbyname.sh", "randomreads.sh",
			"kmercountexact.sh", "callvariants.sh", "seal.sh", "demuxbyname.sh",
		},
		Kind:        Threaded,
		ThreadFlags: []string{"threads=", "t="},
	},
	{
		Names: []string{"meme", "meme-chip"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names:       []string{"TrimmomaticPE", "TrimmomaticSE"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads"},
	},
}
