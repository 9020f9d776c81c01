// Command train fits the predictor's weights to job histories, one for each cluster:
//
//	go run ./internal/advice/predict/train FILE... >weights.new
//	mv weights.new internal/advice/predict/weights.go
package main

import (
	"fmt"
	"log"
	"os"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler/accounting"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("name the histories to train on")
	}
	var clusters []*predict.Replay
	for _, path := range os.Args[1:] {
		cluster, err := read(path)
		if err != nil {
			log.Fatal(err)
		}
		clusters = append(clusters, cluster)
	}
	fmt.Print(predict.Train(clusters))
}

func read(path string) (*predict.Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var cluster predict.Replay
	return &cluster, accounting.Read(file, path, func(j job.Job) error { cluster.Add(j); return nil }, func(err error) { log.Print(err) })
}
