package apps

// physics covers more codes of chemistry, physics, engineering and the weather.
var physics = []App{
	{
		Names:       []string{"crest"},
		Kind:        Threaded,
		ThreadFlags: []string{"-T", "-P"},
		OpenMP:      true,
		Manual:      "https://github.com/crest-lab/crest",
	},
	{
		Names:       []string{"psi4"},
		Kind:        Threaded,
		ThreadFlags: []string{"-n", "--nthread"},
	},
	{
		Names: []string{
			"yambo", "postw90.x", "aims.*", "cp2k.sopt", "cpmd.x", "qmcpack", "castep", "onetep*", "Pcrystal",
			"DLPOLY.Z", "fleur_MPI", "sigma.cplx.x", "epsilon.cplx.x", "ShengBTE", "vasp_gpu",
		},
		Kind:   MPI,
		OpenMP: true,
		GPU:    MayUseGPU,
	},
	{
		Names: []string{
			"phonopy", "phono3py", "vaspkit", "bader", "lobster*", "Multiwfn", "mopac", "MOPAC*", "formchk", "cubegen",
			"orca_2mkl", "orca_plot",
		},
		Kind: Threaded,
	},
	{
		Names: []string{"pymolcas", "dalton", "pam", "xcfour", "dmrcc", "terachem", "ams", "run_lapw", "runsp_lapw"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{
			"ndown.exe", "cesm.exe", "e3sm.exe", "nemo.exe", "mitgcmuv", "romsM", "atmosphere_model",
			"init_atmosphere_model", "cm1.exe", "padcirc", "swan.exe",
		},
		Kind:   MPI,
		OpenMP: true,
		GPU:    MayUseGPU,
	},
	{
		Names: []string{"ungrib.exe"},
		Kind:  Serial,
	},
	{
		Names: []string{"link_grib.csh", "grib_copy", "grib_ls", "grib_set", "grib_to_netcdf", "wgrib", "ncgen"},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names: []string{
			"SU2_CFD", "nek5000", "nekrs", "ElmerSolver_mpi", "pluto", "enzo", "flash4", "ramses3d", "Gadget2",
			"Gadget4", "GIZMO", "Arepo", "warpx*", "epoch2d", "epoch3d", "pvbatch", "pvserver", "xhpl", "xhpcg", "ior",
			"mdtest", "osu_*", "IMB-MPI1",
		},
		Kind:   MPI,
		OpenMP: true,
		GPU:    MayUseGPU,
	},
	{
		Names: []string{
			"foamRun", "buoyantBoussinesqSimpleFoam", "interIsoFoam", "multiphaseEulerFoam", "laplacianFoam",
			"sonicFoam",
		},
		Kind:   MPI,
		OpenMP: true,
		GPU:    MayUseGPU,
	},
	{
		Names: []string{"ls-dyna*", "lsdyna*", "mpp971*", "case.submit", "gurobi_cl", "cplex"},
		Kind:  SelfLaunching,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{"blender", "colmap", "netlogo-headless.sh", "wsclean", "cmsRun", "ampl", "gnuplot"},
		Kind:  Threaded,
		GPU:   MayUseGPU,
	},
	{
		Names: []string{
			"saga_cmd", "pdal", "gdal2tiles.py", "gdal_fillnodata.py", "gdal_polygonize.py", "gdal_proximity.py",
			"gdal_retile.py", "gdal_sieve.py", "ogrmerge.py", "pkstatprofile", "pkstatascii", "oft-*", "otbcli_*",
		},
		Kind: Threaded,
	},
	{
		Names: []string{"gdallocationinfo", "gdaltransform"},
		Kind:  Serial,
		Quick: true,
	},
	{
		Names: []string{
			"dask-scheduler", "dask-worker", "dmtcp_*", "aflow", "gpaw", "openmc", "elk", "dftb+", "cp2k", "exciting",
			"mcnp6", "fds", "athena", "gulp", "p2y", "ypp", "wannier90.x", "casa", "gams", "meep", "i-pi", "pvpython",
			"gmsh",
		},
		Kind: SelfLaunching,
		GPU:  MayUseGPU,
	},
	{
		Names: []string{
			"geogrid.exe", "metgrid.exe", "postProcess", "foamPostProcess", "redistributePar", "mapFields",
			"createPatch", "transformPoints", "surfaceFeatures", "extrudeMesh",
		},
		Kind:  MPI,
		Quick: true,
	},
	{
		Names: []string{"grass", "grass7*", "grass8*"},
		Kind:  Opaque,
		GPU:   MayUseGPU,
	},
}
