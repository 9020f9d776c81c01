package redis

import "context"

// Record implements store.Store.
func (s *Store) Record(ctx context.Context, bucket, key string) ([]byte, error) {
	record, err := s.client.HGet(ctx, bucketPrefix+bucket, key).Bytes()
	if err != nil {
		return nil, s.failed("reading", err)
	}
	return record, nil
}

// TakeRecord implements store.Store.
func (s *Store) TakeRecord(ctx context.Context, bucket, key string) ([]byte, error) {
	const take = `local record = redis.call('HGET', KEYS[1], ARGV[1]) redis.call('HDEL', KEYS[1], ARGV[1]) return record`
	record, err := s.client.Eval(ctx, take, []string{bucketPrefix + bucket}, key).Text()
	if err != nil {
		return nil, s.failed("writing", err)
	}
	return []byte(record), nil
}

// Records implements store.Store.
func (s *Store) Records(ctx context.Context, bucket string) (map[string][]byte, error) {
	hash, err := s.client.HGetAll(ctx, bucketPrefix+bucket).Result()
	all := make(map[string][]byte, len(hash))
	for key, record := range hash {
		all[key] = []byte(record)
	}
	return all, s.failed("reading", err)
}
