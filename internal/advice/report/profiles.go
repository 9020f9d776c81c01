package report

import "jobcoach/internal/advice/profile"

// UserProfile is a user's month and habits.
type UserProfile struct {
	Usage
	Profile profile.Profile `json:"profile"`
}

// Profiles returns those of the month's users, the most idle core-hours first.
func (s *Survey) Profiles() []UserProfile {
	prior := s.Prior()
	profiles := []UserProfile{}
	for _, u := range ranked(s.by[0]) {
		profiles = append(profiles, UserProfile{u, s.tallies[u.Name].Profile(prior)})
	}
	return profiles
}
