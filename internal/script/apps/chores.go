package apps

import "strings"

// chores returns the small commands around a job's work: looking at the machine, logging, checking and copying.
func chores() []App {
	return []App{
		{Kind: Chore, Names: strings.Fields(`arch cal chattr dirs dos2unix expand factor file findmnt finger getent getfacl gpustat
			host hostnamectl ibstat ifconfig ip jobstats jutil last lfs locale logger lsb_release lsblk lsmem lsof lspci lstopo mount mpack mutt
			myquota nc netstat nodeset nslookup numfmt pbsnodes pgrep pidof ping pkill quota rocm-smi rocminfo sacctmgr sendmail setfacl sprio
			ss sshare top tput tree truncate tty umount unalias vmstat w whereis who xpu-smi
			caller compgen nvidia-modprobe enable history times typeset setenv limit dcgmi nvidia-cuda-mps-control pyenv direnv`)},
		{Kind: Chore, Names: []string{
			"spack load", "spack unload", "spack env", "spack find", "wandb login", "wandb offline", "wandb online",
			"huggingface-cli login", "hf auth", "jupyter kernelspec",
		}},
		{Kind: Filter, Names: strings.Fields(`base64 csplit datamash dc envsubst fmt hexdump iconv install jq od openssl pr strings sponge ts unexpand xxd yq
			bzgrep xzgrep zcmp zdiff zegrep zless zmore ftp sftp pbsdcp sbcast sgather mdss`)},
		{Kind: Serial, Names: strings.Fields("b2sum md5 md5deep shasum sha224sum sha384sum sum xxhsum xxh64sum uncompress unrar cpio patch")},
		// These wait on the network, or install software.
		{Kind: Threaded, Quick: true, Names: strings.Fields(`aws az azcopy gcloud gsutil s3cmd s5cmd globus globus-url-copy ascp axel
			iget iput irsync hsi htar svn gh git-lfs datalad dvc datasets dataformat ncbi-genome-download enaDataGet
			gdc-client pyega3 kaggle hf huggingface-cli zenodo_get synapse vdb-config update_blastdb.pl`)},
		{Kind: Serial, Quick: true, Names: strings.Fields("clang clang++ c++ CC ftn flang hipcc javac mpic++ mpiCC mpifort nvc nvc++ nvfortran pgcc pgf90")},
	}
}
