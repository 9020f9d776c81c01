package code

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// plainReader finds the plain cases of Julia and MATLAB in their tokens. It does not follow the flow of the code.
type plainReader struct {
	Program
	model  *Model
	tokens []token
	// constants holds each variable that is assigned once, and to a number.
	constants map[string]*token
}

func readPlain(p Program) *Model {
	r := &plainReader{Program: p, model: &Model{Read: true, Complete: true, Variables: map[string]bool{"": true}, MayDrawRandomly: true}}
	r.addFile(p.Main, 0)
	r.findConstants()
	for i, t := range r.tokens {
		switch {
		case t.kind == formatToken, t.text == "!" && p.Language == MATLAB && (i == 0 || r.tokens[i-1].kind == newlineToken):
			r.model.MayRunPrograms = true
		case t.kind == stringToken && strings.Contains(t.text, "SLURM_PROCID"):
			r.model.MayShareWork = true
		case t.kind == nameToken && p.Language == Julia:
			r.julia(i)
		case t.kind == nameToken:
			r.matlab(i)
		}
	}
	// MATLAB threads its own operations, and finds functions on a path that we do not see.
	if p.Language == MATLAB {
		r.model.MayUseThreads, r.model.Complete = true, false
	}
	return r.model
}

// addFile also reads what Julia includes, and the MATLAB file that a command names.
func (r *plainReader) addFile(file File, depth int) {
	if slices.ContainsFunc(r.model.Files, func(read File) bool { return read.Path == file.Path }) {
		return
	}
	if !r.Budget.allows(file) {
		r.model.Complete = false
		return
	}
	r.model.Files = append(r.model.Files, file)
	tokens := scan(r.Language, file.Text, file.FirstLine).tokens
	r.tokens = append(r.tokens, tokens...)
	for i, t := range tokens {
		name := ""
		switch {
		case t.kind != nameToken:
			continue
		case isOneOf(t.text, "include run") && i+2 < len(tokens) && tokens[i+2].kind == stringToken:
			name = tokens[i+2].text
		case t.text == "include":
		case r.Language == MATLAB && file.Path == "":
			name = t.text + ".m"
		default:
			continue
		}
		other, ok := r.Files.Open(path.Join(path.Dir(file.Path), name))
		if !ok && name != "" {
			other, ok = r.Files.Find(name)
		}
		if ok && depth < maxImportDepth {
			r.addFile(other, depth+1)
		} else {
			r.model.Complete = false
		}
	}
}

func (r *plainReader) at(i int) token {
	if i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

func (r *plainReader) findConstants() {
	r.constants = map[string]*token{}
	for i, t := range r.tokens {
		operator := r.at(i + 1).text
		if isOneOf(operator, "+= -= *= /=") || isOneOf(operator, "+ - * / ÷") && r.at(i+2).text == "=" {
			r.constants[t.text] = nil
		}
		if t.kind != nameToken || operator != "=" || r.at(i+2).text == "=" {
			continue
		}
		_, isRepeated := r.constants[t.text]
		r.constants[t.text] = nil
		if end := r.at(i + 3); !isRepeated && r.at(i+2).kind == numberToken && (end.kind == newlineToken || end.text == ";") {
			r.constants[t.text] = &r.tokens[i+2]
		}
	}
}

// addWorkers takes the count from a call's last argument.
func (r *plainReader) addWorkers(kind WorkerKind, i int) {
	const maxTokens = 6
	call := r.tokens[i]
	w := Workers{Kind: kind, Count: Count{Evidence: Evidence{What: call.text, At: call.at}, Use: call.at}}
	for end := i + 2; end < i+maxTokens && r.at(i+1).text == "("; end++ {
		isWholeArgument := r.at(end+1).text == ")" && isOneOf(r.at(end-1).text, "( ,")
		count := r.at(end)
		if constant := r.constants[count.text]; constant != nil && count.kind == nameToken {
			count = *constant
		}
		if n, err := strconv.Atoi(count.text); isWholeArgument && err == nil && count.kind == numberToken {
			w.N, w.Known, w.At = n, true, count.at
			break
		}
		if count.text == "CPU_THREADS" {
			w.WholeNode = "Sys.CPU_THREADS"
		}
	}
	r.model.Workers = append(r.model.Workers, w)
}

const serialJulia = `ArgParse Base BenchmarkTools CairoMakie Colors ColorSchemes ColorTypes Combinatorics DataStructures Dates
	DelimitedFiles Dictionaries Distributed Distributions DrWatson FileIO HDF5 Interpolations JLD JLD2 JSON JSON3 Latexify
	LaTeXStrings Logging MAT Measures NCDatasets NPZ OffsetArrays OrderedCollections Parameters Pkg Plots Printf ProgressMeter QuadGK
	Random Revise Roots Serialization SharedArrays SpecialFunctions StaticArrays Statistics StatsBase StructArrays Tables Test TOML
	Unitful UnPack YAML`

func (r *plainReader) julia(i int) {
	m := r.model
	switch name := r.tokens[i].text; name {
	case "using", "import":
		for more := true; more; more = r.at(i+1).text == "," && i+2 < len(r.tokens) {
			if r.at(i+1).text == "," {
				i++
			}
			i++
			r.juliaPackage(r.at(i).text)
		}
	case "addprocs":
		r.addWorkers(Processes, i)
		m.MayReachNodes = m.MayReachNodes || !m.Workers[len(m.Workers)-1].Known
	case "threads", "spawn":
		if i > 0 && r.tokens[i-1].text == "@" && !m.JuliaThreads.Found() {
			m.JuliaThreads = Evidence{What: "@" + name, At: r.tokens[i].at}
		}
	case "inv", "mul", "BLAS":
		m.MayUseThreads = true
	case "ccall", "eval", "evalfile":
		m.Complete = false
	}
}

func (r *plainReader) juliaPackage(name string) {
	m := r.model
	switch {
	case name == "." || isOneOf(name, serialJulia):
	case isOneOf(name, "CSV DataFrames"):
		m.JuliaThreads.What = name // They use Julia's threads, and no others.
	case isOneOf(name, "LinearAlgebra SparseArrays FFTW Optim JuMP Gurobi HiGHS Ipopt DifferentialEquations OrdinaryDiffEq"):
		m.MayUseThreads = true
	case isOneOf(name, "CUDA AMDGPU Flux"):
		m.MayUseThreads, m.MayUseGPU, m.MayUseManyGPUs = true, true, true
	case isOneOf(name, "MPI"):
		m.MayUseThreads, m.MayShareWork = true, true
	case isOneOf(name, "ClusterManagers SlurmClusterManager MPIClusterManagers"):
		m.MayReachNodes, m.MayRunPrograms = true, true
	default:
		m.UnknownLibraries = append(m.UnknownLibraries, name)
	}
}

func (r *plainReader) matlab(i int) {
	switch r.tokens[i].text {
	case "parpool":
		r.addWorkers(Processes, i)
	case "maxNumCompThreads":
		r.addWorkers(Threads, i)
	case "parcluster", "batch":
		r.model.MayReachNodes = true
	case "gpuArray", "gpuDevice":
		r.model.MayUseGPU = true
	}
}
