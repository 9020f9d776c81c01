// Load is a job's program whose true use is known, since it measures itself.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"
)

// truth is what the program has used.
type truth struct {
	CPU float64 `json:"cpu_seconds"`
	Mem int64   `json:"mem_bytes"`
}

func main() {
	threads := flag.Int("threads", 1, "threads that spin")
	length := flag.Duration("for", time.Minute, "how long they spin")
	hold := flag.Int("hold", 100, "MiB of memory to hold")
	stream := flag.Int64("stream", 0, "MiB to write to a file in /scratch")
	flag.Parse()
	runtime.GOMAXPROCS(*threads + 1)

	held := make([]byte, *hold<<20)
	for i := 0; i < len(held); i += os.Getpagesize() {
		held[i] = 1
	}
	for range *threads {
		go spin()
	}
	done := time.After(*length)
	if err := writeFile(*stream << 20); err != nil {
		log.Fatal(err)
	}
	<-done
	runtime.KeepAlive(held)

	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	if err := json.NewEncoder(os.Stdout).Encode(truth{CPU: cpu.Seconds(), Mem: usage.Maxrss << 10}); err != nil {
		log.Fatal(err)
	}
}

func spin() {
	for turns := 0; turns >= 0; {
		turns++
	}
}

// writeFile fills the file cache. The file stays, so that its pages do.
func writeFile(size int64) error {
	if size == 0 {
		return nil
	}
	zeros, err := os.Open("/dev/zero")
	if err != nil {
		return err
	}
	defer zeros.Close()
	file, err := os.CreateTemp("/scratch", "stream")
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(file, zeros, size)
	return err
}
