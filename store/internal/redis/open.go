// Package redis keeps a store in a Redis database, which replicas share.
package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"jobcoach/store"
)

// keyFormat numbers the layout of the keys.
const keyFormat = 3

// The keys. Beside these, each part of the State has a hash of JSON records.
const (
	prefix     = "jobcoach:"
	formatName = prefix + "format"
	leaseName  = prefix + "lease"
	// incompleteName is there from the start of a copy or restore to its end.
	incompleteName = prefix + "incomplete"
	// sequenceName counts mails and log entries, to keep them in order.
	sequenceName = prefix + "sequence"

	watchesName  = prefix + "watches"
	marksName    = prefix + "marks"
	restartsName = prefix + "restarts"
	waitingName  = prefix + "waiting"
	nodesName    = prefix + "nodes"
	priorsName   = prefix + "priors"

	outboxName      = prefix + "outbox"
	outboxOrderName = prefix + "outbox:order"

	// The log is a hash by sequence number. Both indexes hold a job's id, a zero and that number.
	logName       = prefix + "log"
	logByTimeName = prefix + "log:time"
	logByJobName  = prefix + "log:job"
	// The entries that name a cluster have an index by time of their own. This set lists those indexes.
	logIndexesName = prefix + "log:indexes"

	// Each job has a hash of timelines. The index holds its key, a zero and the field.
	timelinePrefix      = prefix + "timeline:"
	timelinesByTimeName = prefix + "timelines"

	bucketPrefix = prefix + "shelf:"
	bucketsName  = prefix + "shelves"

	pastPrefix   = prefix + "past:"
	usersName    = prefix + "users"
	attemptsName = prefix + "attempts"
	scriptsName  = prefix + "scripts"
	// revisionName counts the writes to the history.
	revisionName = prefix + "revision"
	// changesName is the stream that says where each of them wrote.
	changesName = prefix + "changes"
)

// Store is one database.
type Store struct {
	client *redis.Client
	// slowClient shares the client's connections, and is for large reads and writes.
	slowClient *redis.Client
	name       string
	leaseLasts time.Duration
	// clientName labels this process's connections in CLIENT LIST.
	clientName string
	// allowsIncomplete is for the target of a copy, and allowsDataLoss is from the URL.
	allowsIncomplete, allowsDataLoss bool
}

// The client would print each failure that it also returns.
var silenceClient = sync.OnceFunc(func() { redis.SetLogger(silence{}) })

type silence struct{}

func (silence) Printf(context.Context, string, ...any) {}

// Open fails only for what waiting cannot fix: the URL, the password, the format,
// or a copy that was cut short.
func Open(ctx context.Context, location string, allowsIncomplete bool) (*Store, error) {
	parsed, err := parseURL(location)
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	silenceClient()
	o := &parsed.options
	o.DialTimeout = time.Second
	o.ReadTimeout = 3 * time.Second
	o.PoolTimeout = 3 * time.Second
	o.ContextTimeoutEnabled = true
	// A write whose answer was lost may have been made, so nothing is sent twice.
	o.MaxRetries, o.DialerRetries = -1, 1
	// A firewall drops an idle connection without a word, so none is kept for long.
	o.ConnMaxIdleTime = time.Minute
	s := &Store{
		name: parsed.name, leaseLasts: parsed.leaseLasts, clientName: clientPrefix + rand.Text(),
		allowsIncomplete: allowsIncomplete, allowsDataLoss: parsed.allowsDataLoss,
	}
	o.Protocol, o.DisableIdentity, o.OnConnect, o.Dialer = 2, true, s.onConnect, dialer(o)
	s.client = redis.NewClient(o)
	s.slowClient = s.client.WithTimeout(time.Minute)

	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err = s.client.Ping(ctx).Err()
	if redis.IsAuthError(err) {
		err = denied{fmt.Errorf("%w; check the URL's user and its password_file or password_env", err)}
	} else if _, isLater := errors.AsType[laterFormat](err); !isLater && !errors.Is(err, store.ErrIncomplete) {
		return s, nil
	}
	return nil, errors.Join(fmt.Errorf("store %s: %w", s.name, err), s.Close())
}

type laterFormat int

func (f laterFormat) Error() string {
	return fmt.Sprintf("its format %d is from a later jobcoach, and this one knows up to %d; upgrade jobcoach", int(f), keyFormat)
}

const clientPrefix = "jobcoach-"

// onConnect checks the store for each connection, since the server may have been down at the start.
func (s *Store) onConnect(ctx context.Context, conn *redis.Conn) error {
	_ = conn.ClientSetName(ctx, s.clientName).Err() // A hosted server may forbid it.
	format, err := conn.Get(ctx, formatName).Int()
	if format > keyFormat {
		return laterFormat(format)
	}
	if ignoreNil(err) != nil || s.allowsIncomplete {
		return ignoreNil(err)
	}
	marked, err := conn.Exists(ctx, incompleteName).Result()
	if marked > 0 {
		return store.ErrIncomplete
	}
	return err
}

// ignoreNil drops the error that only says that a key is not there.
func ignoreNil(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}

// Close implements store.Store.
func (s *Store) Close() error { return s.client.Close() }

func (s *Store) failed(doing string, err error) error {
	if ignoreNil(err) == nil {
		return nil
	}
	return store.Errorf("%s the store %s: %w", doing, s.name, explainFull(err))
}

// explainFull adds the remedy to Redis's own words.
func explainFull(err error) error {
	if strings.Contains(err.Error(), "OOM command not allowed") {
		return fmt.Errorf("it is full; raise its maxmemory, or set monitor.keep_history, and then add the missed jobs with jobcoach import --since: %w", err)
	}
	return err
}

// CheckRoom fails if the server refuses new records.
func (s *Store) CheckRoom(ctx context.Context) error {
	// The key never exists, so nothing is set; but Redis refuses this as it would any write.
	return s.failed("writing", s.client.SetXX(ctx, prefix+"probe", 1, 0).Err())
}

// CheckIntegrity leaves that to the server.
func (*Store) CheckIntegrity(context.Context) error { return nil }
