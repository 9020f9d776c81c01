package redis

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// logIndexOf lets a cluster drop its old entries without reading those that others keep for longer.
func logIndexOf(cluster string) string {
	if cluster == "" {
		return logByTimeName
	}
	return logByTimeName + "@" + cluster
}

func (w *writes) changeLog(b store.Batch) {
	for _, a := range b.Log {
		w.add("log", logIndexOf(a.Job.Cluster), a.At.Unix(), job.ShortID(a.Job.ID), w.encode(a))
	}
	if b.DeleteLogBefore.IsZero() {
		return
	}
	if b.DeleteLogOf == nil {
		w.add("forget_every_log", b.DeleteLogBefore.Unix())
	}
	for _, cluster := range b.DeleteLogOf {
		w.add("forget_log", logIndexOf(cluster), b.DeleteLogBefore.Unix())
	}
}

// loggedSince returns the entries of all indexes by time, in no order.
func loggedSince(ctx context.Context, client *redis.Client, since int64) (entries []string, _ error) {
	indexes, err := client.SMembers(ctx, logIndexesName).Result()
	if err != nil {
		return nil, err
	}
	for _, index := range append(indexes, logByTimeName) {
		found, err := client.ZRangeArgs(ctx, redis.ZRangeArgs{Key: index, ByScore: true, Start: strconv.FormatInt(since, 10), Stop: "+inf"}).Result()
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}
