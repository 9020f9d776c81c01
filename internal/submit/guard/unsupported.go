//go:build !linux || !(amd64 || arm64) || race || msan || asan

package guard

func entryPoints() (ours, runtimes uint64) { return 0, 0 }
