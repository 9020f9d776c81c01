package rerun

import (
	"regexp"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// program describes one that overwrites its outputs, changes no input, and takes no notice of
// an earlier run. Lists have blanks between their entries.
type program struct {
	// names are commands, with a subcommand after a colon.
	names string
	// installed says that it is not part of the system, so it may be called by any path.
	installed bool
	// longOptions says that options of several letters start with one dash.
	longOptions bool

	// The values of these options are files that it writes, files that it reads, code, or no files.
	outputs, inputs, code, values string
	// These options make it append to its outputs, edit its operands, or do what we do not model.
	appends, inPlace, unfollowed string

	operands operandUse
	// outputSuffix is added to each output's name, and sidecar to that of an operand where
	// no output is named. spills is added for the temporary files that it will not overwrite.
	outputSuffix, sidecar, spills string
	// escapes matches code that may write files or run commands.
	escapes func() *regexp.Regexp
}

type operandUse int

const (
	readsAll operandUse = iota
	// writesLast holds where there are several, and no option names an output.
	writesLast
	writesAll
	// codeFirst holds where no option gives the code.
	codeFirst
)

const anySuffix = shell.Glob

var programs = []program{
	{names: "cat tac nl rev wc comm cmp diff fold column od zcat bzcat xzcat zstdcat md5sum sha1sum sha256sum sha512sum cksum"},
	{names: "head tail", operands: readsAll, values: "-n -c --lines --bytes"},
	{names: "cut paste join", values: "-d -f -c -b -t -1 -2 -o -e --delimiter --fields"},
	{names: "grep egrep fgrep zgrep", operands: codeFirst, code: "-e --regexp", inputs: "-f --file", values: "-A -B -C -m",
		unfollowed: "-r -R --recursive -f --file"},
	{names: "sort", outputs: "-o --output", values: "-k -t -S -T --key --parallel --buffer-size", unfollowed: "--compress-program"},
	{names: "uniq", operands: writesLast, values: "-f -s -w"},
	{names: "tee", operands: writesAll, appends: "-a --append"},
	{
		names: "sed", operands: codeFirst, code: "-e --expression", inputs: "-f --file", inPlace: "-i --in-place", unfollowed: "-f --file",
		escapes: text.Pattern(`[wWrR]\s+\S+\s*$|(^|[^[:alpha:]\\][gpiI]*)[wWe]($|[^[:alpha:]])`),
	},
	{
		names: "awk gawk mawk bioawk", operands: codeFirst, inputs: "-f --file", values: "-F -v -c -i", unfollowed: "-f --file -i --include -l --load",
		escapes: text.Pattern(`print([^;}]|"(\\.|[^"\\])*")*[>|]|system\s*\(|getline|@(include|load)`),
	},

	{names: "bwa:mem", installed: true, outputs: "-o -f", values: "-t -R -k -K -T -v"},
	{names: "bwa-mem2:mem", installed: true, values: "-t -R -k -K -T -v", unfollowed: "-o -f"},
	{names: "bwa:aln bwa:samse bwa:sampe bwa:bwasw", installed: true, outputs: "-f", values: "-t -r -n"},
	{names: "bwa:index", installed: true, outputs: "-p", outputSuffix: anySuffix, sidecar: "." + anySuffix, values: "-a"},
	{
		names: "bowtie2 hisat2", installed: true, inputs: "-x -1 -2 -U", values: "-p --threads --rg --rg-id",
		outputs: "-S --un --un-gz --al --al-gz --met-file --summary-file", unfollowed: "--un-conc --un-conc-gz --al-conc --al-conc-gz",
	},
	{names: "bowtie2-build hisat2-build", installed: true, operands: writesLast, outputSuffix: "." + anySuffix, values: "-p --threads"},
	{names: "minimap2", installed: true, outputs: "-o -d", values: "-t -x -R -k -w -I -K"},
	{
		names: `samtools:view samtools:mpileup samtools:depth samtools:coverage samtools:bedcov samtools:flagstat samtools:idxstats
			samtools:stats samtools:calmd samtools:cat samtools:dict samtools:quickcheck samtools:head`,
		installed: true, outputs: "-o --output -U", values: "-@ --threads -q -Q -F -O --output-fmt",
	},
	{names: "samtools:fastq samtools:fasta", installed: true, outputs: "-o -0 -1 -2 -s", values: "-@ --threads -f -F"},
	{names: "samtools:sort", installed: true, outputs: "-o", spills: ".tmp." + anySuffix, values: "-@ --threads -m -l -O --output-fmt -T", unfollowed: "-T"},
	{names: "samtools:fixmate", installed: true, operands: writesLast, values: "-@ --threads -O --output-fmt"},
	{names: "samtools:index", installed: true, operands: writesLast, outputs: "-o", sidecar: "." + anySuffix, values: "-@ -m", unfollowed: "-M"},
	{names: "samtools:faidx", installed: true, outputs: "-o --output", sidecar: ".fai", unfollowed: "-r --region-file"},
	{
		names:     "bcftools:view bcftools:mpileup bcftools:call bcftools:filter bcftools:norm bcftools:query bcftools:stats bcftools:concat bcftools:merge",
		installed: true, outputs: "-o --output", values: "--threads -O --output-type -i --include -e --exclude -r --regions",
	},
	{
		names: `bedtools:intersect bedtools:merge bedtools:sort bedtools:coverage bedtools:genomecov bedtools:closest bedtools:subtract
			bedtools:window bedtools:bamtobed bedtools:makewindows bedtools:slop bedtools:map`,
		installed: true, longOptions: true,
	},
	{names: "bedtools:getfasta", installed: true, longOptions: true, outputs: "-fo"},
	{names: "seqtk:seq seqtk:sample seqtk:subseq seqtk:trimfq seqtk:comp seqtk:fqchk", installed: true},
	{
		names: "blastn blastp blastx tblastn tblastx", installed: true, longOptions: true, outputs: "-out",
		values: "-num_threads -outfmt -evalue -max_target_seqs -task",
	},
	{names: "diamond:blastp diamond:blastx", installed: true, outputs: "-o --out --un --al", values: "-p --threads -e --evalue -k",
		unfollowed: "--multiprocessing"},
	{names: "hmmsearch hmmscan phmmer nhmmer", installed: true, outputs: "-o -A --tblout --domtblout", values: "--cpu -E"},
	{names: "mafft", installed: true, values: "--thread --maxiterate"},
	{names: "prodigal", installed: true, outputs: "-o -a -d -s", inputs: "-i", values: "-p -f -g", unfollowed: "-t"},
	{names: "FastTree fasttree", installed: true, longOptions: true, outputs: "-out -log"},
	{
		names: "cutadapt", installed: true, values: "-j --cores -a -A -g -G -b -B -m -q -e",
		outputs: "-o --output -p --paired-output --info-file --json --too-short-output --untrimmed-output",
	},
	{
		names: "fastp", installed: true, inputs: "-i --in1 -I --in2", values: "-w --thread -q -l",
		outputs: "-o --out1 -O --out2 -j --json -h --html --unpaired1 --unpaired2", unfollowed: "--dont_overwrite -s --split -S --split_by_lines",
	},
	{names: "featureCounts", installed: true, outputs: "-o", values: "-T -t -g -s", unfollowed: "-R"},
	{names: "vcftools", installed: true, outputs: "--out", outputSuffix: "." + anySuffix},
}

// findProgram returns a command's entry, and the arguments after its subcommand.
func findProgram(cmd command) (p *program, args []shell.Word, found bool) {
	for i := range programs {
		for entry := range strings.FieldsSeq(programs[i].names) {
			name, subcommand, hasSubcommand := strings.Cut(entry, ":")
			switch {
			case name != cmd.name():
			case !hasSubcommand:
				return &programs[i], cmd.args, true
			case len(cmd.args) > 0 && cmd.args[0].Text == subcommand:
				return &programs[i], cmd.args[1:], true
			}
		}
	}
	return nil, nil, false
}
