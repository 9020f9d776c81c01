package apps

// structures covers proteins, docking and electron microscopy.
var structures = []App{
	{
		Names: []string{
			"alphafold", "run_alphafold.sh", "colabfold_batch", "colabfold_search", "boltz", "chai-lab", "esm-fold",
			"omegafold", "run_multimer_jobs.py", "create_individual_features.py", "gnina",
		},
		Kind: Threaded,
		GPU:  MayUseGPU,
	},
	{
		Names:       []string{"foldseek"},
		Kind:        Threaded,
		ThreadFlags: []string{"--threads"},
		GPU:         MayUseGPU,
	},
	{
		Names:       []string{"smina", "qvina2", "qvina02"},
		Kind:        Threaded,
		ThreadFlags: []string{"--cpu"},
	},
	{
		Names: []string{
			"TMalign", "USalign", "mkdssp", "fpocket", "foldx", "structconvert", "prepare_receptor4.py",
			"prepare_ligand4.py", "pdb4amber", "parmchk2", "ambpdb",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"antechamber", "acpype", "parmed", "pymol", "pdb2pqr", "mk_prepare_ligand.py", "mk_prepare_receptor.py",
			"ctffind",
		},
		Kind: Threaded,
	},
	{
		Names: []string{"topaz", "model_angelo", "cryoCARE_*", "cryodrgn", "cryolo_*", "phenix.*"},
		Kind:  Threaded,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{"MotionCor2*", "MotionCor3*", "AreTomo*", "mdgx.cuda", "mumax3"},
		Kind:  Threaded,
		GPU:   NeedsGPU,
	},
	{
		Names:  []string{"gmx_MMPBSA", "MMPBSA.py.MPI"},
		Kind:   MPI,
		OpenMP: true,
		GPU:    MayUseGPU,
	},
	{
		Names: []string{"glide", "ligprep", "prepwizard", "desmond", "multisim"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{"relion_*", "rosetta_scripts.*", "plumed", "charmm", "vmd"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
}
