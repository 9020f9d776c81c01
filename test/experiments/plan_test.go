package experiments

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// verdict is what is said of the cores that a job asked for.
type verdict string

const (
	tooFew  verdict = "few"
	tooMany verdict = "many"
	right   verdict = "right"
)

// program has its inputs, its run.sh and any prepare.sh in testdata/name.
type program struct {
	name     string
	commands []string
	// launcher counts the threads of a job that are not the program's own.
	launcher int
}

const (
	wrapperThreads = 2 // job.sh and timeout
	mpirunThreads  = 4 // in Open MPI 4.1
)

var programs = []program{
	{"gromacs", []string{"gmx"}, wrapperThreads},
	{"espresso", []string{"mpirun", "pw.x"}, wrapperThreads + mpirunThreads},
	{"abinit", []string{"mpirun", "abinit"}, wrapperThreads + mpirunThreads},
	{"vina", []string{"vina"}, wrapperThreads},
	{"nwchem", []string{"mpirun", "nwchem"}, wrapperThreads + mpirunThreads},
	{"amber", []string{"$AMBERHOME/bin/sander", "$AMBERHOME/bin/tleap"}, wrapperThreads + 1},
}

// shape is the ranks or threads that a job starts, and the cores it asks for.
type shape struct{ width, cores int }

func (s shape) truth() verdict { return compare(float64(s.width), s.cores, 0) }

// compare judges a request by a measure of need, which may be off by a share of the request.
func compare(need float64, cores int, tolerance float64) verdict {
	switch {
	case need > (1+tolerance)*float64(cores):
		return tooFew
	case need < (1-tolerance)*float64(cores):
		return tooMany
	}
	return right
}

// trial is one job. Its start is "prompt", or else it spends the first half of
// its time in "sleep" or in "serial" work.
type trial struct {
	program
	shape
	start string
}

// plan returns the same jobs in the same order every time.
func plan() (trials []trial) {
	shapes := [3][4]shape{
		{{2, 1}, {4, 2}, {3, 1}, {4, 1}},
		{{1, 4}, {2, 6}, {2, 4}, {4, 8}},
		{{1, 1}, {2, 2}, {3, 3}, {4, 4}},
	}
	for p, program := range programs {
		for i := range 10 {
			class, round := (p+i)%3, i/3
			start := "prompt"
			if round%2 == 1 {
				start = []string{"sleep", "serial"}[(p/2+i)%2]
			}
			trials = append(trials, trial{program, shapes[class][(p+round)%4], start})
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
	return trials
}

func TestPlanIsBalanced(t *testing.T) {
	all, slow := map[verdict]int{}, map[verdict]int{}
	for _, one := range plan() {
		all[one.truth()]++
		if one.start != "prompt" {
			slow[one.truth()]++
		}
	}
	require.Equal(t, map[verdict]int{tooFew: 20, tooMany: 20, right: 20}, all)
	require.Equal(t, map[verdict]int{tooFew: 8, tooMany: 8, right: 8}, slow)
}
