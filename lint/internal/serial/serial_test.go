package serial

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var languages = []struct {
	isSerial       func(string) bool
	serial, unsure []string
}{
	{Python, []string{
		"print(1)", "import os, sys", "import os.path as p; import csv", "from collections import (Counter,", "import numpy as np  # arrays",
		"import matplotlib.pyplot as plt", "@functools.cache", "  import json",
	}, []string{
		"import multiprocessing", "import os, torch", "import os; import subprocess", "from concurrent.futures import Executor",
		"from . import helpers", "import helpers", "if fast: import numba", "import os, \\", "import\ttorch",
		`os.system("bwa mem")`, "from os import fork", "c = a @ b", "np.linalg.inv(a)", "pd.read_parquet(f)", "run(nThreads=4)",
	}},
	{R, []string{
		`d <- read.csv("a.csv")`, "library(ggplot2)", `suppressMessages(require("dplyr"))`, "dplyr::filter(d, x > 1)",
	}, []string{
		"library(data.table)", "library(tidyverse)", `predict(readRDS("fit.rds"))`, "library(dplyr); library(Seurat)", "lapply(wanted, library, character.only = TRUE)", "library(",
		"pacman::p_load(dplyr)", "mgcv:::gam(y ~ x)", `source("helpers.R")`, "a %*% b", "prcomp(d)", `system2("bwa")`, "mc.cores = 4",
	}},
}

func TestOneUnsureLineAnywhereIsEnough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, language := range languages {
		for _, unsure := range language.unsure {
			for _, ending := range []string{"\n", "\r\n", "\r", "\n\n"} {
				lines := slices.Clone(language.serial)
				random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
				with := func(line string) string {
					return "\ufeff" + strings.Join(slices.Insert(slices.Clone(lines), random.IntN(len(lines)+1), line), ending)
				}
				assert.False(t, language.isSerial(with(unsure)), unsure)
				assert.True(t, language.isSerial(with("# "+unsure)), unsure)
			}
		}
	}
}

func TestWhatIsNotReadIsUnsure(t *testing.T) {
	for _, code := range []string{"", "# only a remark\n", "p\x00r\x00i\x00n\x00t\x00", strings.Repeat("print(1)\n", MaxCodeSize)} {
		assert.False(t, Python(code) || R(code), "%.20q", code)
	}
}

func FuzzSerial(f *testing.F) {
	for _, language := range languages {
		f.Add(strings.Join(language.serial, "\n"))
	}
	f.Fuzz(func(t *testing.T, code string) {
		assert.False(t, Python(code+"\nimport torch"))
		assert.False(t, R(code+"\nlibrary(Seurat)"))
	})
}
