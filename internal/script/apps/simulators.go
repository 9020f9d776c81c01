package apps

// simulators make up sequences and reads.
var simulators = []App{
	{Names: []string{"art_illumina", "art_454", "art_SOLiD"}, Kind: Serial, Manual: "https://www.niehs.nih.gov/research/resources/software/biostatistics/art"},
	{Names: []string{"pbsim"}, Kind: Serial, Manual: "https://github.com/yukiteruono/pbsim3/issues/3"},
	{Names: []string{"dwgsim"}, Kind: Serial, Manual: "https://github.com/nh13/DWGSIM/issues/50"},
	{Names: []string{"badread"}, Kind: Serial, Manual: "https://github.com/rrwick/Badread/issues/7"},
}
