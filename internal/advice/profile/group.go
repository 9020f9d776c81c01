package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Group is users with similar habits.
type Group struct {
	// Habits are those that mark the group, the most common first. It may have none.
	Habits []Habit `json:"habits"`
	// Users are in the order of what their habits have cost.
	Users []string `json:"users"`
}

type point [habits]float64

func (p point) distance(to point) (sum float64) {
	for h := range p {
		sum += (p[h] - to[h]) * (p[h] - to[h])
	}
	return math.Sqrt(sum)
}

// Groups clusters the users' profiles by k-means, with the k that separates them best.
// It leaves out users who have shown too little to be told from the prior.
func Groups(users map[string]*Tally, prior Prior) []Group {
	var names []string
	var points []point
	loss := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		t := users[name]
		p := point{}
		evidence := 0.0
		for h := range habits {
			evidence = max(evidence, t[h].recent.plus(t[h].earlier).total())
			loss[name] += t[h].loss
			if t[h].jobs > 0 {
				// On this scale each habit begins at a third.
				p[h] = min(t.posterior(h, prior).mean()/about[h].notable/3, 1)
			}
		}
		if evidence >= minPriorVotes {
			names = append(names, name)
			points = append(points, p)
		}
	}
	groups := []Group{}
	centres := bestCentres(points)
	for i, p := range points {
		centre, _ := nearest(centres, p)
		groupHabits := habitsOf(centres[centre])
		// Two clusters that need the same help are one group.
		at := slices.IndexFunc(groups, func(g Group) bool { return sameSet(g.Habits, groupHabits) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, Group{Habits: groupHabits})
		}
		groups[at].Users = append(groups[at].Users, names[i])
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Users, func(a, b string) int { return cmp.Compare(loss[b], loss[a]) })
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(min(len(b.Habits), 1), min(len(a.Habits), 1)), cmp.Compare(len(b.Users), len(a.Users)))
	})
	return groups
}

func sameSet(a, b []Habit) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(h Habit) bool { return !slices.Contains(b, h) })
}

func habitsOf(centre point) []Habit {
	groupHabits := []Habit{}
	for h := range habits {
		if centre[h] >= 0.4 {
			groupHabits = append(groupHabits, h)
		}
	}
	slices.SortStableFunc(groupHabits, func(a, b Habit) int { return cmp.Compare(centre[b], centre[a]) })
	return groupHabits
}

// bestCentres goes by the silhouette, taken to the centres. A user who is alone in a
// cluster adds nothing to it.
func bestCentres(points []point) (best []point) {
	const maxGroups = 8
	bestScore := math.Inf(-1)
	for k := 1; k <= min(maxGroups, len(points)); k++ {
		centres, sizes := kMeans(points, k)
		score := 0.0
		for _, p := range points {
			if own, next := nearest(centres, p); k > 1 && sizes[own] > 1 && next > 0 {
				score += 1 - p.distance(centres[own])/next
			}
		}
		if score > bestScore {
			best, bestScore = centres, score
		}
	}
	if len(points) < 4 {
		return points
	}
	return best
}

// nearest also returns the distance to the second nearest.
func nearest(centres []point, p point) (index int, second float64) {
	first := math.Inf(1)
	second = math.Inf(1)
	for i, centre := range centres {
		if d := p.distance(centre); d < first {
			index, first, second = i, d, first
		} else {
			second = min(second, d)
		}
	}
	return index, second
}

// kMeans starts from the points farthest apart, so the same users always give the same groups.
func kMeans(points []point, k int) (centres []point, sizes []int) {
	centres = []point{points[0]}
	for len(centres) < k {
		gap := func(p point) float64 { i, _ := nearest(centres, p); return p.distance(centres[i]) }
		centres = append(centres, slices.MaxFunc(points, func(a, b point) int { return cmp.Compare(gap(a), gap(b)) }))
	}
	const maxRounds = 50
	for round, moved := 0, true; moved && round < maxRounds; round++ {
		means := make([]point, k)
		sizes = make([]int, k)
		for _, p := range points {
			i, _ := nearest(centres, p)
			sizes[i]++
			for h := range p {
				means[i][h] += (p[h] - means[i][h]) / float64(sizes[i])
			}
		}
		centres, moved = means, !slices.Equal(means, centres)
	}
	return centres, sizes
}
