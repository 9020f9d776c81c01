package report

import "jobcoach/internal/advice/profile"

// UserProfile is a user's month and habits.
type UserProfile struct {
	Usage
	Profile profile.Profile `json:"profile"`
}

// Profiles returns those of the month's users, the most idle core-hours first.
func (b *ClusterBuilder) Profiles() []UserProfile {
	prior := b.Prior()
	profiles := []UserProfile{}
	for _, u := range ranked(b.by[0]) {
		profiles = append(profiles, UserProfile{u, b.tallies[u.Name].Profile(prior)})
	}
	return profiles
}
