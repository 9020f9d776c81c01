package apps

// brains covers FreeSurfer, FSL, AFNI and ANTs, the pipelines on them, and the segmenting of images.
var brains = []App{
	{
		Names:       []string{"recon-all"},
		Kind:        Threaded,
		ThreadFlags: []string{"-threads", "-openmp"},
		OpenMP:      true,
	},
	{
		Names:       []string{"qsiprep", "qsirecon", "xcp_d", "aslprep", "smriprep"},
		Kind:        Threaded,
		ThreadFlags: []string{"--nprocs", "--nthreads", "--n_cpus"},
		GPU:         MayUseGPU,
	},
	{
		Names: []string{
			"mri_*", "mris_*", "bbregister", "run_fastsurfer.sh", "bedpostx", "probtrackx2", "eddy", "eddy_openmp",
			"eddy_cpu", "topup", "feat", "melodic", "fsl_anat", "run_first_all", "randomise", "wb_command", "mne",
			"ashs_main.sh", "mriqc_clf",
		},
		Kind: Threaded,
		GPU:  MayUseGPU,
	},
	{
		Names: []string{"eddy_cuda*", "bedpostx_gpu", "probtrackx2_gpu"},
		Kind:  Threaded,
		GPU:   NeedsGPU,
	},
	{
		Names: []string{
			"eddy_correct", "bet", "bet2", "flirt", "mcflirt", "fnirt", "applywarp", "invwarp", "convertwarp",
			"fslmaths", "fslmerge", "fslroi", "fslsplit", "fslmeants", "fslreorient2std", "dtifit",
		},
		Kind: Serial,
	},
	{
		Names: []string{
			"fslstats", "fslinfo", "fslhd", "fslval", "convert_xfm", "dcmdump", "asegstats2table", "aparcstats2table",
		},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names: []string{
			"3dDeconvolve", "3dREMLfit", "3dQwarp", "3dAllineate", "3dTproject", "3dcalc", "3dvolreg", "3dSkullStrip",
			"3dresample", "3dTstat", "afni_proc.py",
		},
		Kind:   Threaded,
		OpenMP: true,
	},
	{
		Names: []string{
			"antsRegistration", "antsApplyTransforms", "antsBrainExtraction.sh", "antsCorticalThickness.sh",
			"antsRegistrationSyNQuick.sh", "N4BiasFieldCorrection", "Atropos", "ImageMath", "heudiconv", "dcm2bids",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"mrconvert", "mrcalc", "mrmath", "mrtransform", "mrgrid", "dwi2response", "dwi2mask", "dwiextract",
			"dwibiascorrect", "dwifslpreproc", "5ttgen", "tckedit", "tckmap", "tensor2metric", "labelconvert",
		},
		Kind:        Threaded,
		ThreadFlags: []string{"-nthreads"},
		GPU:         MayUseGPU,
	},
	{
		Names: []string{
			"nnUNet_plan_and_preprocess", "nnUNet_evaluate_folder", "nnUNet_ensemble", "nnUNet_find_best_configuration",
			"nnUNet_convert_decathlon_task", "nnUNetv2_plan_and_preprocess", "nnUNetv2_preprocess",
			"nnUNetv2_evaluate_folder", "nnUNetv2_ensemble", "nnUNetv2_find_best_configuration",
		},
		Kind: Threaded,
	},
	{
		Names: []string{
			"nnUNet_train", "nnUNet_predict", "nnUNetv2_train", "nnUNetv2_predict", "TotalSegmentator", "cellpose",
		},
		Kind: Threaded,
		GPU:  MayUseGPU,
	},
}
