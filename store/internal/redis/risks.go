package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"jobcoach/store"
)

// Risks asks INFO for what it can, since hosted servers often forbid CONFIG.
func (s *Store) Risks(ctx context.Context) (risks []error, _ error) {
	if err := s.client.Ping(ctx).Err(); err != nil {
		return nil, s.failed("reading", err)
	}
	info, infoErr := s.client.InfoMap(ctx).Result()
	config, configErr := s.client.ConfigGet(ctx, "appendfsync").Result()
	for _, err := range []error{infoErr, configErr} {
		if _, isRefusal := errors.AsType[redis.Error](err); err != nil && !isRefusal {
			return nil, s.failed("reading", err)
		}
	}
	appendOnly := map[string]string{"0": "no", "1": "yes"}[info["Persistence"]["aof_enabled"]]
	policy := info["Memory"]["maxmemory_policy"]
	// The other policies evict only keys that expire, which is the lease.
	evictsRecords := strings.HasPrefix(policy, "allkeys-") && info["Memory"]["maxmemory"] != "0"
	var hidden []string
	for _, setting := range []struct {
		name, is, needs, otherwise string
		isRefused                  bool
	}{
		{"appendonly", appendOnly, "yes", "a restart of Redis can lose past jobs and the journal, and leave a job held", true},
		{"appendfsync", config["appendfsync"], "always", "a power cut can lose the journal's last step, and leave a job held", false},
		{"maxmemory-policy", policy, "noeviction", "a full Redis can drop past jobs, the journal or the lease", evictsRecords},
	} {
		if setting.is == setting.needs {
			continue
		}
		if setting.is == "" {
			hidden = append(hidden, setting.name+" "+setting.needs)
			continue
		}
		risk := fmt.Errorf("store %s has %s %s, so %s; set %[2]s %[5]s", s.name, setting.name, setting.is, setting.otherwise, setting.needs)
		if setting.isRefused && !s.allowsDataLoss {
			risk = fmt.Errorf("%w, %w", risk, store.ErrNotDurable)
		}
		risks = append(risks, risk)
	}
	if len(hidden) > 0 {
		risks = append(risks, fmt.Errorf("store %s does not show all its settings; make sure that it has %s", s.name, strings.Join(hidden, ", ")))
	}
	return risks, nil
}
