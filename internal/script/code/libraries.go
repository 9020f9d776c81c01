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

const pythonStandardLibrary = `__future__ _pickle _thread abc aifc argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect
		builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys commands compileall concurrent
		configparser ConfigParser contextlib contextvars copy copyreg cPickle cProfile crypt cStringIO csv ctypes curses dataclasses
		datetime dbm decimal difflib dis distutils doctest email encodings enum errno faulthandler fcntl filecmp fileinput fnmatch
		fractions ftplib functools gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp
		importlib inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox mailcap marshal math mimetypes
		mmap modulefinder multiprocessing netrc ntpath numbers operator optparse os pathlib pdb pickle pickletools pipes pkgutil
		platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pydoc queue quopri random re readline
		reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib socket
		socketserver sqlite3 ssl stat statistics string StringIO stringprep struct subprocess symtable sys sysconfig syslog tarfile
		telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty
		turtle types typing unicodedata unittest urllib urllib2 uu uuid venv warnings wave weakref webbrowser wsgiref xml xmlrpc
		zipapp zipfile zipimport zlib zoneinfo`

const (
	serialPython = `absl addict adjustText affine aiofiles aiohttp aiolimiter allel altair anndata anthropic argh argtyped arviz
		astral astropy astroquery attr attrs awkward backoff beartype Bio bioframe bioservices blobfile bokeh boto3 botocore bottleneck
		box braceexpand bs4 cachetools cartopy cdsapi cfgrib cftime chardet clearml click cloudpickle cma cmcrameri cmocean colorama
		colorcet coloredlogs comet_ml commentjson configargparse ConfigSpace contextily corner cycler cyvcf2 dacite dadi dateutil demes
		demesdraw dendropy deprecated dill dnaio docopt docx dotenv dotmap earthaccess easydict ecmwfapi editdistance edlib ee einops
		emcee emoji ete3 feedparser filelock filetype fiona fire fitsio folium fsspec ftfy func_timeout fuzzywuzzy gdown geojson
		geopandas geopy gffpandas gffutils git goatools gprofiler GPUtil graphviz gsd gsw gurobi_logtools gym gymnasium h5py haversine
		hdf5storage HTSeq httpx huggingface_hub humanfriendly humanize hydra hydroeval hyperopt icecream igraph ijson imageio imblearn
		inflect intervaltree ipdb IPython ipywidgets isodate jaxtyping jinja2 jiwer jmespath joblib json5 json_repair jsonlines kneed
		langdetect leidenalg Levenshtein lifelines lmdb lmfit logomaker loguru logzero lxml markdown mat73 math_verify matplotlib
		matplotlib_venn MDAnalysis memory_profiler metpy mir_eval mizani ml_collections mlflow moments monty more_itertools mpl_toolkits
		mplhep mpmath mrcfile msgpack msprime multiprocess munch mygene mysql names natsort neptune nest_asyncio netCDF4 networkx
		neurokit2 newick nibabel nltk nrrd numpy oauth2client obspy omegaconf openai openpyxl openslide optuna orjson osgeo osmnx
		packaging palettable pandas paramiko parasail parse parselmouth pathos patsy pdfplumber pendulum pickle5 PIL pingouin pint
		pkg_resources plotext plotly plotnine pptx prettytable progressbar psutil psycopg2 pvlib py3Dmol pybedtools pyBigWig pycocotools
		pycountry pycparser pydantic pydicom pydrive pydrive2 pyfaidx pyfasta pyfastx pyfiglet pygrib pylab pylatexenc pymannkendall
		pymatgen pymongo pympler pymzml pynvml pyogrio pypdb pypdf PyPDF2 pyproj pyranges pyreadr pyreadstat pysam pyshp pyslim pystac
		pystac_client pyteomics pytest pytz pyvcf pywt qcelemental rasterio rasterstats rdkit redcap regex requests rich rioxarray rouge
		rouge_score ruamel s3fs sacrebleu schema scienceplots scipy screed seaborn sentencepiece setproctitle setuptools shapefile
		shapely simplejson six skbio skimage sklearn sortedcontainers soundfile spglib sqlalchemy squarify starfile statannotations
		statsmodels stdpopsim sympy tabulate tap tblib tenacity tensorboard tensorboardX termcolor textdistance tifffile toml tomli
		tomllib toolz tqdm treeswift trimesh tskit typer typing_extensions tyro ujson uncertainties unidecode uproot upsetplot urllib3
		vcf vector wandb wfdb wget wordcloud wrapt xarray xlrd xlsxwriter xlwt xmlschema xmltodict yacs yaml yfinance`
	threadedPython = `albumentations auto_LiRPA av bambi batchgenerators botorch brian2 captum casadi cmdstanpy cooler cv2 cvxopt cvxpy
		datasets decord decoupler dgl dipy docplex duckdb e3nn econml efficientnet_pytorch ema_pytorch fast_histogram fastjet
		fastparquet flox functorch fvcore gensim geomloss gpytorch gseapy gurobipy harmonypy hdbscan healpy higher imgaug implicit
		intake iris kornia learn2learn librosa lightly lpips mdtraj medpy mlxtend mne monai mosek networkit nflows nilearn nipype
		normflows numba numbagg numcodecs numexpr numpy_groupies nystrom_attention ogb onnx opacus open3d open_clip opensmile ortools ot
		p_tqdm pandarallel pandas_plink peft pettingzoo phonopy polars pretrainedmodels prody ptflops pulp pyarrow pydeseq2 pyedflib
		pyfftw pyod pyomo pyro pyscf pytorch_metric_learning pytorch_msssim pytorch_warmup pytorch_wavelets pytorchvideo pyvista pyxtal
		qutip rapidfuzz rechunker rotary_embedding_torch safetensors scanpy schedulefree scikit_posthocs scvelo segment_anything
		segmentation_models_pytorch shap SimpleITK skopt sksurv sktime squidpy supersuit symengine tables tensordict thop threadpoolctl
		tiktoken timm tokenizers torch torch_cluster torch_ema torch_geometric torch_optimizer torch_scatter torch_sparse torchattacks
		torchaudio torchcrf torchdiffeq torchdyn torchensemble torchgeo torchinfo torchio torchmetrics torchsde torchsummary torchtext
		torchvision torchviz torchxrayvision tslearn umap vit_pytorch vtk warmup_scheduler webdataset wilds wrf x_transformers xclim
		xesmf zarr`
	gpuIfAskedPython = `catboost lightgbm xgboost faiss spacy pymc pymc3 theano`
	oneGPUPython     = `accelerate bert_score bertopic bitsandbytes blackjax bleurt cellpose chex clip comet cudf cuml cupy diffrax
		diffusers distrax easyocr equinox esm evaluate faster_whisper flair flash_attn flax gsplat haiku jax jaxlib keras keras_tuner lightning
		lightning_fabric mamba_ssm numpyro optax orbax pennylane pytorch3d pytorch_fid pytorch_lightning rembg sb3_contrib scvi
		sentence_transformers sonnet stable_baselines3 stanza tensorflow tensorflow_addons tensorflow_datasets tensorflow_hub
		tensorflow_probability tf_keras tinycudann transformers triton trl unsloth vllm whisper xformers`
	manyGPUPython = `apex autogluon colossalai composer deepspeed detectron2 fairscale fairseq fastai horovod hoomd ignite lm_eval megatron mmcv mmdet
		mmengine mmseg mxnet nemo openmm paddle pycuda ray sglang simtk speechbrain ultralytics`
	mpiPython     = `amuse dedalus dolfin dolfinx fenics firedrake gpaw lammps meep mpi4py nest petsc4py pymultinest schwimmbad slepc4py yt`
	clusterPython = `ase dask dask_jobqueue distributed ipyparallel parsl pyspark scoop submitit`

	// heavyPythonCalls reach the threads of BLAS. Those of lightSciPy do not. Reading and writing a table is no reason to hold cores.
	heavyPythonCalls = `corrcoef cov dot einsum matmul multivariate_normal tensordot vdot`
	// lightScikit lists the parts of scikit-learn that keep to one core unless they are given n_jobs.
	lightScikit = `base datasets dummy exceptions feature_extraction feature_selection impute metrics model_selection naive_bayes pipeline
		preprocessing svm tree utils`
	lightSciPy = `cluster constants fft fftpack integrate interpolate io misc ndimage optimize signal sparse spatial special
		stats`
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
	serialR = `abind ade4 adegenet AnnotationDbi anytime aod ape argparse argparser assertr assertthat base BayesianTools
		bayesplot bayestestR bbmle beepr bestNormalize Biobase BiocGenerics BiocManager biomaRt biomformat Biostrings bit64 blockCV boot
		brew brms broom broom.mixed BSgenome Cairo car caTools checkmate ChIPseeker chron circlize class cli clue cluster cmdstanr
		cmprsk coda coloc colorspace combinat compiler ComplexHeatmap ComplexUpset config conflicted copula corrplot countrycode cowplot
		crayon curl DBI DelayedArray dendextend DescTools DESeq2 deSolve devtools DEXSeq DHARMa digest dismo docopt doFuture doMC
		doParallel doRNG doSNOW dplyr DT e1071 edgeR effects egg elevatr emdbook emmeans EnhancedVolcano enrichplot epitools
		exactextractr extraDistr extrafont extRemes factoextra feather fields fitdistrplus flexsurv flextable forcats foreach forecast
		foreign formatR fs furrr future future.apply gbm geepack geiger GenomeInfoDb GenomicAlignments GenomicFeatures GenomicRanges
		geodata geojsonio GEOquery geosphere getopt ggalluvial GGally gganimate ggbeeswarm ggcorrplot ggdendro ggdist ggeffects ggExtra
		ggforce ggfortify ggfx ggh4x gghighlight ggimage ggmap ggnewscale ggplot2 ggplotify ggpmisc ggpubr ggraph ggrastr ggrepel
		ggridges ggsci ggseqlogo ggsignif ggspatial ggtext ggthemes ggtree ggvenn glmnet glue googledrive gplots graphics gratia
		grDevices grid gridExtra gridGraphics gsl gt gtable gtools gtsummary Gviz HardyWeinberg haven hdf5r HDInterval here hexbin
		hierfstat Hmisc hms hrbrthemes htmltools htmlwidgets httr httr2 hydroTSM igraph invgamma IRanges iterators ivreg jagsUI janitor
		jsonlite kableExtra karyoploteR kernlab knitr labelled LaplacesDemon latex2exp lattice latticeExtra lavaan leaflet lhs limma
		lme4 lmerTest lmtest logger logging loo lpSolve lubridate lwgeom magrittr mapproj maps marmap MASS Matrix matrixcalc
		MatrixGenerics matrixStats maxnet mclust MCMCglmm MCMCpack mcmcse MCMCvis mediation metafor MetBrewer methods Metrics mice
		microbenchmark microbiome modelr modelsummary moments multcomp multtest MuMIn mvtnorm ncdf4 ncf nimble nleqslv nlme nloptr nnet
		numDeriv officer openxlsx optimx optparse ordinal osmdata ozmaps pacman paletteer pals parallel parallelly patchwork pbapply
		pbmcapply pegas performance PerformanceAnalytics permute phangorn pheatmap phyloseq phylotools phytools picante plotly plotrix
		plyr png polycor poppr posterior pracma pROC progress progressr proxy psych purrr pwr qqman qtl qtl2 quadprog quantreg qvalue
		R.matlab R.utils R2jags R6 ragg randomcoloR randomForest raster rasterVis rbenchmark RColorBrewer RCurl readr readstata13 readxl
		remotes renv reshape reshape2 rgdal rgenoud rgeos rhdf5 rjags rjson rlang rlist rmarkdown rms rnaturalearth rnaturalearthdata
		RNetCDF rootSolve rpart rpart.plot rprojroot rsample Rsamtools RSQLite rstan rstanarm rstatix rstudioapi Rsubread rtracklayer
		runjags rvest s2 S4Vectors sandwich scales scatterplot3d scico seqinr seqLogo sessioninfo Seurat SeuratObject sf shape ShortRead
		showtext simsurv SingleCellExperiment sjlabelled sjmisc sjPlot skimr slider sn snow sp spatstat spdep splines spThin StanHeaders
		stargazer stars statmod stats stats4 stringi stringr SummarizedExperiment survey survival survminer svglite Synth tableone
		taxize terra testthat this.path tibble tictoc tidybayes tidycensus tidygraph tidylog tidyr tidyselect tidyterra tidytext
		tidytree tidyverse tigris timeDate tmap tools topGO treeio truncnorm tseries tximport units UpSetR usethis utils uuid
		VariantAnnotation vcfR vegan VennDiagram VGAM vip viridis viridisLite wbstats wesanderson withr wk writexl XML xml2 xtable xts
		XVector yaml yardstick zeallot zoo`
	threadedR = `arrow bigsnpr bigstatsr BiocParallel biomod2 caret celda clusterProfiler dada2 data.table duckdb fgsea fixest
		fst GENESPACE glmmTMB grf harmony INLA irlba mgcv mlr3 monocle3 qs quanteda randomForestSRC ranger Rcpp RcppArmadillo
		RcppEigen RcppParallel Rfast RhpcBLASctl Rtsne scater scDblFinder scran sdmTMB Signac SingleR SNPRelate spBayes splatter
		stringdist SuperLearner susieR sva text2vec tidymodels TMB umap uwot variancePartition vroom WGCNA zellkonverter`
	gpuIfAskedR = `catboost lightgbm xgboost`
	manyGPUR    = `gpuR keras keras3 reticulate tensorflow torch`
	mpiR        = `doMPI pbdMPI`
	clusterR    = `batchtools clustermq future.batchtools Rmpi rslurm sparklyr`

	// heavyRCalls spend their time in BLAS.
	heavyRCalls = `backsolve cancor chol chol2inv cmdscale crossprod eigen factanal FindIntegrationAnchors FindTransferAnchors
		IntegrateData IntegrateLayers JackStraw prcomp princomp qr RunCCA RunPCA RunTSNE RunUMAP SCTransform solve svd tcrossprod`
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
