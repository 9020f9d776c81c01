package code

import "strings"

// libraryKind says what a library may do beyond the calls that are followed one by one.
type libraryKind int

const (
	unknownLibrary libraryKind = iota
	// serialLibrary keeps to one core, unless a call is given a count of workers or reaches BLAS.
	serialLibrary
	// threadedLibrary may use every core, and uses a GPU only where it is handed a device.
	threadedLibrary
	// gpuIfAskedLibrary uses a GPU where one of its options says so.
	gpuIfAskedLibrary
	// oneGPULibrary takes a GPU unasked, and more only by the calls in manyGPUCalls.
	oneGPULibrary
	manyGPULibrary
	// mpiLibrary shares work among the ranks of a launcher.
	mpiLibrary
	// clusterLibrary starts workers of any kind, also on other nodes.
	clusterLibrary
)

const pythonStandardLibrary = `__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 cProfile calendar cmath codecs
	collections concurrent configparser contextlib copy csv ctypes dataclasses datetime decimal difflib distutils enum errno faulthandler fcntl
	filecmp fileinput fnmatch fractions ftplib functools gc getopt getpass glob gzip hashlib heapq html http importlib inspect io itertools json
	locale logging lzma math mmap multiprocessing numbers operator optparse os pathlib pdb pickle pkgutil platform pprint pstats queue random re
	resource runpy secrets shelve shlex shutil signal site smtplib socket sqlite3 ssl stat statistics string struct subprocess sys tarfile tempfile
	textwrap threading time timeit traceback tracemalloc types typing unicodedata unittest urllib uuid warnings weakref xml zipfile zlib`

const (
	serialPython = `Bio Levenshtein PIL absl addict affine argh astropy attr attrs bs4 cartopy cftime click cloudpickle cmocean colorama comet_ml cyvcf2
		dateutil dendropy dill docopt dotenv easydict emoji ete3 fiona fire folium ftfy geopandas geopy gffutils h5py humanize hydra imageio jinja2
		joblib jsonlines loguru lxml matplotlib ml_collections mlflow mpl_toolkits mpmath msprime multiprocess munch natsort netCDF4 networkx nibabel
		nltk numpy omegaconf openpyxl packaging pandas pathos plotly plotnine prettytable psutil pyBigWig pybedtools pydantic pydicom pyfaidx pylab
		pyproj pysam pytz rasterio rdkit regex requests rich ruamel scipy seaborn setproctitle shapely simplejson six sympy tabulate tensorboard
		tensorboardX termcolor toml tomli tomllib tqdm tskit typer typing_extensions tyro ujson wandb xlrd xmltodict yacs yaml`
	threadedPython = `MDAnalysis SimpleITK albumentations allel anndata arviz astroquery av awkward cmdstanpy cvxpy cv2 datasets decord docplex duckdb
		einops emcee evaluate fastparquet functorch gensim gurobipy gym gymnasium hdbscan healpy hyperopt igraph imblearn jaxtyping kornia leidenalg
		librosa lifelines lmdb lmfit lpips mdtraj mne monai networkit nilearn numba numexpr ogb open3d open_clip optuna ortools osgeo peft polars
		pretrainedmodels pulp pyarrow pycocotools pymatgen pyomo pyro pytorch_msssim rioxarray safetensors scanpy segmentation_models_pytorch
		sentencepiece shap skbio skimage sklearn skopt sksurv soundfile statsmodels tables tifffile tiktoken timm tokenizers torch torch_cluster
		torch_geometric torch_scatter torch_sparse torchaudio torchdiffeq torchinfo torchmetrics torchsummary torchtext torchvision trimesh umap uproot
		webdataset xarray zarr gpytorch botorch dgl e3nn huggingface_hub openai anthropic`
	gpuIfAskedPython = `catboost lightgbm xgboost faiss spacy pymc pymc3 theano`
	oneGPUPython     = `accelerate bitsandbytes cellpose chex clip cudf cuml cupy diffusers distrax equinox esm flash_attn flax haiku jax jaxlib keras
		lightning lightning_fabric numpyro optax pytorch_lightning scvi sentence_transformers stable_baselines3 stanza tensorflow tensorflow_addons
		tensorflow_datasets tensorflow_hub tensorflow_probability transformers triton trl vllm whisper xformers`
	manyGPUPython = `apex autogluon colossalai composer deepspeed detectron2 fairscale fairseq fastai horovod hoomd ignite lm_eval megatron mmcv mmdet
		mmengine mmseg mxnet nemo openmm paddle pycuda ray sglang simtk speechbrain ultralytics`
	mpiPython     = `amuse dedalus dolfin dolfinx fenics firedrake gpaw lammps meep mpi4py nest petsc4py pymultinest schwimmbad slepc4py yt`
	clusterPython = `ase dask dask_jobqueue distributed ipyparallel parsl pyspark scoop submitit`

	// heavyPythonCalls reach the threads of BLAS, Arrow or numexpr. Those of lightSciPy do not.
	heavyPythonCalls = `convolve corr corrcoef correlate cov dot einsum inner matmul matrix multivariate_normal polyfit polynomial query eval tensordot
		vdot read_parquet to_parquet read_feather to_feather read_orc read_pickle`
	lightSciPy = `constants integrate io ndimage special stats`
)

func kindOfPythonLibrary(name string) libraryKind {
	for kind, names := range [...]string{
		serialLibrary: serialPython, threadedLibrary: threadedPython, gpuIfAskedLibrary: gpuIfAskedPython, oneGPULibrary: oneGPUPython,
		manyGPULibrary: manyGPUPython, mpiLibrary: mpiPython, clusterLibrary: clusterPython,
	} {
		if isOneOf(name, names) {
			return libraryKind(kind)
		}
	}
	if isOneOf(name, pythonStandardLibrary) && name != "ctypes" {
		return serialLibrary
	}
	return unknownLibrary
}

const (
	// serialR includes the packages that are parallel only by the calls in workersOfR, or by a parameter.
	serialR = `base graphics grDevices grid methods parallel splines stats stats4 tools utils compiler
		abind ade4 ape argparse assertthat bayesplot beepr boot broom car circlize cli cluster coda colorspace conflicted corrplot cowplot crayon
		deSolve docopt doMC doParallel doRNG doSNOW dplyr e1071 emmeans forcats foreach fs furrr future future.apply geiger getopt ggfortify ggplot2
		ggplotify ggpubr ggrepel ggridges ggsci ggthemes ggtree glue gplots gridExtra gtools haven here Hmisc httr iterators janitor jsonlite kableExtra
		knitr lattice logger lubridate magrittr maps MASS matrixStats ncdf4 openxlsx optparse pacman parallelly patchwork pbapply pbmcapply pheatmap
		phytools plyr posterior pracma pROC progress progressr purrr R.utils R6 randomForest raster RColorBrewer readr readxl reshape reshape2 rjson
		rlang rpart scales sessioninfo sf snow sp stringi stringr survival terra testthat tibble tictoc tidybayes tidyr tidyselect tidyverse vegan
		viridis viridisLite writexl xtable xts yaml zoo
		brms cmdstanr loo rstan rstanarm R2jags rjags jagsUI nimble MCMCglmm MCMCvis lme4 lmerTest nlme glmnet mvtnorm Matrix mice metafor lavaan gbm
		AnnotationDbi Biobase BiocGenerics biomaRt Biostrings ComplexHeatmap DESeq2 edgeR EnhancedVolcano GenomeInfoDb GenomicFeatures GenomicRanges
		IRanges limma phyloseq Rsamtools rtracklayer S4Vectors SummarizedExperiment tximport vcfR`
	threadedR = `arrow BiocParallel bigsnpr bigstatsr caret celda clusterProfiler dada2 data.table duckdb fgsea fixest fst glmmTMB grf harmony igraph INLA
		irlba mgcv monocle3 qs ranger Rcpp RcppArmadillo RcppEigen RcppParallel Rfast RhpcBLASctl randomForestSRC scater scran Seurat SeuratObject
		Signac SingleCellExperiment SingleR susieR sva tidymodels TMB uwot vroom WGCNA coloc`
	gpuIfAskedR = `catboost lightgbm xgboost`
	manyGPUR    = `gpuR keras keras3 reticulate tensorflow torch`
	mpiR        = `doMPI pbdMPI`
	clusterR    = `batchtools clustermq future.batchtools Rmpi rslurm sparklyr`

	// heavyRCalls spend their time in BLAS.
	heavyRCalls = `backsolve cancor chol chol2inv cmdscale crossprod eigen factanal prcomp princomp qr solve svd tcrossprod`
)

func kindOfRPackage(name string) libraryKind {
	for kind, names := range [...]string{
		serialLibrary: serialR, threadedLibrary: threadedR, gpuIfAskedLibrary: gpuIfAskedR,
		manyGPULibrary: manyGPUR, mpiLibrary: mpiR, clusterLibrary: clusterR,
	} {
		if isOneOf(name, names) {
			return libraryKind(kind)
		}
	}
	// Bioconductor's packages of annotations hold only data.
	if strings.HasPrefix(name, "org.") || strings.HasPrefix(name, "BSgenome") || strings.HasPrefix(name, "TxDb.") || strings.HasPrefix(name, "EnsDb.") {
		return serialLibrary
	}
	return unknownLibrary
}
