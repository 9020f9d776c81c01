package redis

import (
	"encoding/binary"
	"strings"

	"jobcoach/store/internal/attempt"
)

// Redis keeps an attempt in two sorted sets, ordered by their members' bytes. Its user's
// set holds the record too, so that a page of jobs is one read.

const timeSize = 8

// sortable writes a time so that bytes compare as times do.
func sortable(seconds int64) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(seconds)^1<<63))
}

func fromSortable(text string) int64 {
	return int64(binary.BigEndian.Uint64([]byte(text[:timeSize])) ^ 1<<63)
}

// identity is the same for every account of one attempt.
func identity(a attempt.Stored) string {
	return a.ID + "\x00" + sortable(a.Started) + attempt.WithoutZeros(a.User) + "\x00"
}

// indexEntry is the member of the set of all attempts.
func indexEntry(a attempt.Stored) string { return identity(a) + sortable(a.Ended) + a.User }

func parseIndexEntry(entry string) (a attempt.Stored, err error) {
	id, rest, _ := strings.Cut(entry, "\x00")
	if len(rest) < timeSize {
		return a, attempt.ErrDamaged
	}
	_, tail, _ := strings.Cut(rest[timeSize:], "\x00")
	if len(tail) < timeSize {
		return a, attempt.ErrDamaged
	}
	return attempt.Stored{ID: id, Started: fromSortable(rest), Ended: fromSortable(tail), User: tail[timeSize:]}, nil
}

// place is how the member of the user's set begins; the record follows.
func place(a attempt.Stored) string { return sortable(a.Ended) + a.ID + "\x00" + sortable(a.Started) }

func parseMember(user, member string) (a attempt.Stored, err error) {
	id, rest, _ := strings.Cut(member[min(timeSize, len(member)):], "\x00")
	if len(rest) < timeSize {
		return a, attempt.ErrDamaged
	}
	return attempt.Stored{User: user, ID: id, Ended: fromSortable(member), Started: fromSortable(rest), Record: rest[timeSize:]}, nil
}

// afterAll sorts behind all that begins with a text, and before all else that is larger.
func afterAll(start string) string {
	end := []byte(start)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return string(end)
}
