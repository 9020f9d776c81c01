package store

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/advice/profile"
)

// The first cluster's records have the keys that they had when a store held one cluster.
// Another's keys begin with @NAME/, and its buckets' names end with @NAME.

func (c Cluster) key(key string) string {
	if c.IsFirst {
		return key
	}
	return "@" + c.Name + "/" + key
}

// ownKey undoes key.
func (c Cluster) ownKey(stored string) (key string, isOwn bool) {
	if c.IsFirst {
		return stored, !strings.HasPrefix(stored, "@")
	}
	return strings.CutPrefix(stored, c.key(""))
}

// isSharedBucket is true for what concerns users or the whole site.
func isSharedBucket(name string) bool {
	shared := []string{string(ClusterRecords), string(Tokens), string(RevokedTokens), string(Frequencies), string(Languages), ModelBudgets}
	isHelpDesks := name == string(Exemptions) || name == string(Drafts) || strings.HasPrefix(name, notesPrefix)
	return isHelpDesks || slices.Contains(shared, name)
}

// ModelBudgets is the bucket in which all clusters count a language model's tokens.
const ModelBudgets = "model-tokens"

func (c Cluster) bucket(name string) string {
	if c.IsFirst || isSharedBucket(name) {
		return name
	}
	return name + "@" + c.Name
}

// priors holds the prior of each cluster but the first.
const priors Bucket[profile.Prior] = "priors"

func (c Cluster) ownsMessage(m Message) bool {
	return m.Origin == c.Name || m.Origin == "" && c.IsFirst
}

func ownRecords[T any](c Cluster, all map[string]T) map[string]T {
	own := make(map[string]T, len(all))
	for stored, record := range all {
		if key, isOwn := c.ownKey(stored); isOwn {
			own[key] = record
		}
	}
	return own
}

func storedChanges[T any](c Cluster, changes Changes[T]) Changes[T] {
	if c.IsFirst {
		return changes
	}
	stored := make(Changes[T], len(changes))
	for key, record := range changes {
		stored[c.key(key)] = record
	}
	return stored
}

// storedBatch leaves its argument unchanged, since a pass repeats a batch that failed.
func (c Cluster) storedBatch(b Batch) Batch {
	stored := Batch{
		Watches: storedChanges(c, b.Watches), Marks: storedChanges(c, b.Marks), Restarts: storedChanges(c, b.Restarts),
		Waiting: storedChanges(c, b.Waiting), Nodes: storedChanges(c, b.Nodes), Buckets: map[string]*BucketChanges{},
		DeleteLogBefore: b.DeleteLogBefore, DeleteLogOf: []string{c.Name},
	}
	for name, changes := range b.Buckets {
		stored.Buckets[c.bucket(name)] = changes
	}
	for id, m := range b.Outbox {
		if m != nil && !c.IsFirst {
			m = new(*m)
			m.Origin = c.Name
		}
		stored.Outbox.set(id, m)
	}
	for _, t := range b.Timelines {
		t.Job = c.key(t.Job)
		stored.Timelines = append(stored.Timelines, t)
	}
	for _, a := range b.Log {
		a.Job.Cluster = cmp.Or(c.Name, a.Job.Cluster)
		stored.Log = append(stored.Log, a)
	}
	switch {
	case c.Name == "":
		stored.Prior = b.Prior
		stored.DeleteLogOf = nil
	case c.IsFirst:
		stored.Prior = b.Prior
		stored.DeleteLogOf = append(stored.DeleteLogOf, "")
	case b.Prior != nil:
		priors.Put(&stored, c.Name, *b.Prior)
	}
	return stored
}
